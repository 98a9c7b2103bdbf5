"""Two logistic models over the signals, as printed by benchmarks/coupling_fit.py.

The first ranks. The second saw only likely partners, where it is better calibrated, and decides on warnings.
"""

WEIGHTS: dict[str, tuple[float, float]] = {
    "base": (-1.651, -1.698),
    "usually": (-0.382, -0.637),
    "nearly_always": (1.449, 2.305),
    "recently": (0.170, 0.164),
    "lately": (0.316, 0.899),
    "in_small_commits": (1.496, 1.654),
    "same_sitting": (0.521, 0.216),
    "partner_of_partner": (1.007, 0.426),
    "mutual": (0.514, 0.626),
    "together": (0.498, 0.320),
    "authors": (0.009, 0.188),
    "experience": (-0.297, -0.217),
    "thin": (-0.329, -0.398),
    "idle": (0.132, 0.066),
    "seldom_alone": (-0.298, 0.072),
    "kin": (0.197, 0.238),
    "kin_when_thin": (1.158, 1.081),
    "active": (0.332, 0.414),
    "busy": (-1.798, -1.957),
    "age": (-0.096, 0.098),
    "changes": (0.111, -0.109),
    "same_subject_when_thin": (1.974, 1.877),
    "shared_words": (0.591, 0.200),
    "same_folder": (0.290, 0.141),
    "same_type": (0.244, 0.304),
    "changelog": (0.671, 0.566),
    "lock_file": (1.232, 1.458),
    "imported_when_thin": (0.464, 0.343),
}
