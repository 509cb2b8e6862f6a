"""What blend and scout assume before any label is known. There is one setting for all graphs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Priors:
    """A view's prior is the variance of a class that it is expected to explain, over that of the noise.

    Unless a comment says otherwise, a value was chosen by mean accuracy from 2 to 20 labels for each class,
    on the graphs that docs/selection.md names for development, with seeds from 100 up.
    """

    # Views of the edges. The second value holds for a graph without features.
    constant: float = 0.2
    degree: float = 0.06
    region: tuple[float, float] = (0.05, 0.3)
    links: tuple[float, float] = (0.1, 1.0)
    own_links: float = 0.15  # only without features
    clusters: tuple[float, float] = (0.05, 0.4)  # the second set by hand, among about equally good values
    link_power: float = 0.5  # the exponent of `weighted_pca`

    # Views of the features. Trust in the edges is logistic((r - alike) / alike_spread), where r is the
    # correlation between a node's features and its neighbours'. The values hold at a trust of 0 and of 1.
    own: tuple[float, float] = (0.68, 0.08)
    diffused: tuple[float, float] = (0.25, 1.0)
    curved_share: float = 0.4  # of a diffused view's prior, which goes to its kernel PCA
    alike: float = 0.28
    alike_spread: float = 0.06
    feature_power: float = 1.25
    length: tuple[float, float] = (0.11, 0.01)  # the number of a node's words
    linear: float = 0.05  # a few numbers as they are
    embedding_share: float = 2.0  # against 1 for words and 1 for a table's columns; set by hand

    # These were set by hand, and small, so that they matter only once the labels speak for them.
    whole: float = 0.05  # all the words, or a whole embedding, of a node and of its neighbours
    neighbours: float = 0.03
    direction: float = 0.03
    weighted: float = 0.05
    edge_column: float = 0.1  # checked on Bitcoin OTC, where three times as much made little difference

    # The evidence.
    noise: float = 0.5  # the variance of a label around what the views say
    view_strength: float = 0.7  # κ: how strongly a variance is drawn to its prior
    noise_strength: float = 3.0
    least_noise: float = 0.01  # of the views' variance; this keeps the kernel invertible in float32

    # Self-training.
    pseudo_labels: float = 50  # the most labels that the model's own guesses count for
    clear_strength: float = 0.3  # the scores' variance over the labels', below which guesses count for less
    strength_power: float = 4
    pseudo_sharpness: float = 3
    logit_scale: float = 6  # from a prediction of one-hot labels to a logit

    # scout.
    signal: float = 2.5  # the variance that all views together explain, over that of the noise
    inner_share: float = 0.015  # of a group, nearest to its centre, from which a first pick is drawn
    focus: float = 2  # how fast interest in a node falls as its best class pulls ahead
    # β in finding a class. Of 0, 0.1 and 0.3 it found the most, with one class of five graphs cut to 2%.
    exploration: float = 0.3


PRIORS = Priors()
