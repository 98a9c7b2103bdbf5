"""Two logistic models over the signals, as printed by benchmarks/coupling_fit.py.

The first ranks. The second saw only likely partners, where it is better calibrated, and decides on warnings.
"""

WEIGHTS: dict[str, tuple[float, float]] = {
    "base": (-1.499, -1.747),
    "usually": (-0.325, -0.575),
    "nearly_always": (1.302, 2.104),
    "recently": (0.171, 0.173),
    "lately": (0.235, 0.947),
    "in_small_commits": (1.527, 1.722),
    "same_sitting": (0.544, 0.237),
    "partner_of_partner": (1.009, 0.447),
    "mutual": (0.579, 0.620),
    "together": (0.440, 0.284),
    "never_together": (0.114, 0.097),
    "experience": (-0.204, -0.102),
    "thin": (0.338, 0.047),
    "seldom_alone": (-0.357, -0.100),
    "kin": (0.201, 0.258),
    "kin_when_thin": (1.135, 0.949),
    "active": (0.323, 0.399),
    "busy": (-1.788, -1.916),
    "age": (-0.086, 0.127),
    "changes": (0.119, -0.109),
    "test_and_subject": (-0.017, 0.081),
    "same_subject_when_thin": (1.965, 1.833),
    "shared_words": (0.597, 0.208),
    "same_folder": (0.288, 0.131),
    "same_type": (0.268, 0.356),
    "changelog": (0.674, 0.570),
    "lock_file": (1.179, 1.443),
    "imported_when_thin": (0.486, 0.302),
}
