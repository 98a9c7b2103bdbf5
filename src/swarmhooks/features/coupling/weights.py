"""Two logistic models over the signals, as printed by benchmarks/coupling_fit.py.

The first ranks. The second saw only likely partners, where it is better calibrated, and decides on warnings.
"""

WEIGHTS: dict[str, tuple[float, float]] = {
    "base": (-1.622, -2.154),
    "usually": (-0.370, -0.677),
    "nearly_always": (1.771, 2.735),
    "recently": (0.217, 0.264),
    "lately": (0.704, 1.299),
    "in_small_commits": (1.045, 0.755),
    "same_sitting": (0.544, 0.108),
    "partner_of_partner": (1.374, 1.145),
    "mutual": (0.182, 0.242),
    "together": (0.464, 0.552),
    "authors": (0.029, 0.144),
    "experience": (-0.210, -0.294),
    "thin": (0.056, 0.270),
    "idle": (0.086, -0.030),
    "seldom_alone": (-0.483, -0.321),
    "kin": (0.136, 0.147),
    "kin_when_thin": (1.186, 0.913),
    "active": (0.199, 0.133),
    "busy": (-1.527, -1.821),
    "age": (-0.203, -0.009),
    "changes": (0.170, 0.059),
    "same_subject_when_thin": (1.655, 1.381),
    "shared_words": (0.841, 0.531),
    "same_folder": (0.308, 0.315),
    "same_type": (0.192, 0.208),
    "changelog": (0.586, 0.638),
    "lock_file": (0.048, 0.337),
    "imported_when_thin": (0.577, 0.157),
}
