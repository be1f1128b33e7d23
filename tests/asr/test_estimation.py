"""Alignment and Baum-Welch against hmmlearn; trees and transforms against planted truths."""

from itertools import product

import numpy as np
import pytest
from hmmlearn.hmm import GMMHMM
from scipy.sparse import csr_array
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

from s2st_asr.alignment.aligner import Hmms, align
from s2st_asr.alignment.graph import BETWEEN, phone_graph
from s2st_asr.estimation import adaptation
from s2st_asr.estimation.counts import Counts
from s2st_asr.estimation.gaussians import maximize, split
from s2st_asr.estimation.transforms import Evidence, discriminants, mapped
from s2st_asr.estimation.tying import tie_states
from s2st_asr.gmm.mixtures import Mixtures, Scorer, powers_of
from s2st_asr.gmm.phones import Position, Triphones
from s2st_asr.pronunciation.variation import Variant

PHONES, WIDTH, DIMENSIONS = ["A", "B", "C", "SIL"], 3, 4
EXACT = {"beams": [1e6]}


def random_hmms(random, gaussians=2, spread=1.0):
    senones = WIDTH * len(PHONES)
    shape = senones, 1, gaussians, DIMENSIONS
    weights = random.dirichlet(np.full(gaussians, 5), (1, senones))
    mixtures = Mixtures.of(
        random.normal(0, spread, shape),
        random.uniform(0.5, 2, shape),
        weights,
        np.arange(senones + 1),
    )
    stay = np.log(random.uniform(0.5, 0.8, (len(PHONES), WIDTH)))
    return Hmms(Scorer(None, mixtures), Triphones.without_context(PHONES, stay))


def graph_of(*words, fillers=()):
    text = [[Variant(tuple(way), 1.0) for way in word.split("|")] for word in words]
    return phone_graph(text, PHONES, dict.fromkeys(fillers, 0.0))


def spoken(random, hmms, phones, frames=6):
    """Frames drawn from each state of these phones in turn."""
    means, variances = hmms.mixtures.gaussians()
    states = np.repeat([WIDTH * PHONES.index(p) + s for p in phones for s in range(WIDTH)], frames)
    which = [random.choice(len(w), p=w / w.sum()) for w in hmms.mixtures.weights[0, states]]
    return random.normal(means[states, 0, which], np.sqrt(variances[states, 0, which]))


def peer_of(hmms, states, last_frame):
    """The chain of the first states, then one more that only a far-off last frame fits."""
    means, variances = (array[: states + 1, 0].copy() for array in hmms.mixtures.gaussians())
    means[-1], stay = last_frame, np.append(np.exp(hmms.triphones.stay).ravel()[:states], 1)
    peer = GMMHMM(states + 1, means.shape[1], n_iter=1, init_params="", params="tmcw")
    peer.startprob_, peer.n_features = np.eye(states + 1)[0], DIMENSIONS
    peer.transmat_ = np.diag(stay) + np.diag(1 - stay[:-1], 1)
    weights = hmms.mixtures.weights[0, : states + 1].astype(float)
    peer.means_, peer.covars_, peer.weights_ = means, variances, weights / weights.sum(1)[:, None]
    return peer


@pytest.mark.filterwarnings("ignore:Number of distinct clusters")
@pytest.mark.parametrize("seed", range(5))
def test_viterbi_and_a_pass_of_baum_welch_agree_with_hmmlearn(seed):
    random, states = np.random.default_rng(seed), 3 * WIDTH
    hmms, last_frame = random_hmms(random), np.full(DIMENSIONS, 1e3)
    clips = [spoken(random, hmms, "ABC", frames) for frames in (5, 8, 11, 14)]
    peer = peer_of(hmms, states, last_frame)
    ended = [np.vstack([clip, last_frame]) for clip in clips]
    closing = peer._compute_log_likelihood(last_frame[None])[0, -1]

    counts, graph = Counts.empty(hmms), graph_of("AB", "C")
    for clip, whole in zip(clips, ended, strict=True):
        best, (score, path) = align(hmms, graph, clip, **EXACT), peer.decode(whole)
        assert best.occupation.senone.tolist() == path[:-1].tolist()
        assert best.occupation.likelihood == pytest.approx(score - closing, abs=1e-2)
        counts.add(summed := align(hmms, graph, clip, summed=True, **EXACT))
        assert summed.occupation.likelihood == pytest.approx(peer.score(whole) - closing, abs=1e-2)

    ours, old_means = maximize(hmms, counts, smoothing=0), peer.means_.copy()
    peer.fit(np.vstack(ended), list(map(len, ended)))
    means, variances = (array[:states, 0] for array in ours.mixtures.gaussians())
    assert means == pytest.approx(peer.means_[:states], abs=0.02)
    assert ours.mixtures.weights[0, :states] == pytest.approx(peer.weights_[:states], abs=0.005)
    stay = np.exp(ours.triphones.stay).ravel()[:states]
    assert stay == pytest.approx(peer.transmat_.diagonal()[:states], abs=0.005)
    # hmmlearn measures the spread from the old means.
    about_old = variances + (means - old_means[:states]) ** 2
    assert about_old == pytest.approx(peer.covars_[:states], abs=0.04)


@pytest.mark.parametrize("seed", range(8))
def test_the_graph_holds_every_way_to_say_a_text_in_context(seed):
    random = np.random.default_rng(seed)
    hmms = random_hmms(random)
    table = random.integers(hmms.mixtures.senones, size=hmms.triphones.senones.shape)
    hmms = hmms._replace(triphones=hmms.triphones._replace(senones=table))
    words, frames = ["AB|C", "A|BCA", "CB"], random.normal(size=(40, DIMENSIONS))
    scores = np.vstack(list(hmms.mixtures.score(frames)))

    def total(ways, pauses):
        said = [part for pair in zip(pauses, [*ways, ""], strict=True) for part in pair if part]
        phones = [3, *("ABCS".index(phone) for word in said for phone in word), 3]
        places = [(n == 0) + 2 * (n == len(word) - 1) for word in said for n in range(len(word))]
        contexts = [
            (place, phone, *((3, 3) if phone == 3 else (left, right)))
            for place, left, phone, right in zip(
                places, phones, phones[1:], phones[2:], strict=False
            )
        ]
        senones = np.concatenate([table[context] for context in contexts])
        stay = hmms.triphones.stay[phones[1:-1]].ravel()
        leave, forward, entering = np.log1p(-np.exp(stay)), np.full(len(stay), -np.inf), 0.0
        for frame in scores:
            arriving, entering = np.append(entering, (forward + leave)[:-1]), -np.inf
            forward = np.logaddexp(forward + stay, arriving) + frame[senones]
        return forward[-1] + leave[-1]

    every = product(product(*(word.split("|") for word in words)), product(["", "S"], repeat=4))
    found = align(hmms, graph_of(*words, fillers=["SIL"]), frames, summed=True, **EXACT)
    expected = np.logaddexp.reduce([total(*way) for way in every])
    assert found.occupation.likelihood == pytest.approx(expected, abs=1e-2)


def test_a_planted_variant_and_pause_are_found_and_too_few_frames_are_not():
    random = np.random.default_rng(0)
    hmms, graph = random_hmms(random, spread=6), graph_of("AB|AC", "B", fillers=["SIL"])
    spans = align(hmms, graph, spoken(random, hmms, ["A", "C", "SIL", "B"])).spans()
    assert spans.start.tolist() == [0, 18, 36, 54, 72]
    assert (spans.word.tolist(), spans.variants().tolist()) == ([0, 0, BETWEEN, 1], [1, 0])
    assert align(hmms, graph, random.normal(size=(8, DIMENSIONS))) is None


def test_splitting_keeps_each_senones_mean():
    def centres(mixtures):
        return np.einsum("sg,sgd->sd", mixtures.weights[0], mixtures.gaussians()[0][:, 0])

    before = random_hmms(np.random.default_rng(0), gaussians=3).mixtures
    assert split(before, 5).weights.shape[2] == 5
    assert centres(split(before, 5)) == pytest.approx(centres(before), abs=1e-4)


def test_trees_find_the_context_that_matters_and_cover_unseen_ones():
    random, triphones = np.random.default_rng(0), random_hmms(np.random.default_rng(0)).triphones
    shape = triphones.senones.shape
    sums = np.zeros((*shape, 2 * DIMENSIONS + 1))
    for phone, left, right, state in np.ndindex(shape[1:]):
        mean = 9.0 * (phone == 3) + 4 * (phone == 0 and state == 0 and left == 2)
        sums[Position.INTERNAL, phone, left, right, state] = powers_of(
            random.normal(mean, 1, (60, DIMENSIONS))
        ).sum(axis=(0, 1))
    tied, moments = tie_states(triphones, csr_array(sums.reshape(-1, sums.shape[-1])), 13)
    first_of_a = tied.senones[:, 0, :, :, 0]
    assert len(moments) == 13
    assert np.ptp(first_of_a[:, 2]) == np.ptp(first_of_a[:, [0, 1, 3]]) == 0
    assert moments[first_of_a[0, 2, 0], DIMENSIONS] / 240 == pytest.approx(4, abs=0.2)


def test_lda_agrees_with_scikit_learn():
    random = np.random.default_rng(0)
    classes = random.integers(5, size=2000)
    x = (random.normal(size=(5, 6))[classes] + random.normal(size=(2000, 6))) @ random.random(
        (6, 6)
    )
    ours = discriminants(np.eye(5)[classes].T @ x, np.bincount(classes), x.T @ x, 3)
    theirs = LinearDiscriminantAnalysis(solver="eigen").fit(x, classes).scalings_[:, :3]
    assert abs(x @ ours) == pytest.approx(abs(x @ theirs), abs=0.05)


@pytest.fixture
def distorted():
    """Frames, and the same through an affine map that is too mild to change their alignment."""
    random = np.random.default_rng(0)
    hmms, text = random_hmms(random, gaussians=1, spread=8), "ABC" * 60
    distortion = np.eye(DIMENSIONS, DIMENSIONS + 1) + random.normal(0, 0.05, (1, 4, 5))
    clean = spoken(random, hmms, text)
    return hmms, distortion, clean, align(hmms, graph_of(text), mapped(clean, distortion))


def test_fmllr_undoes_a_map_of_the_features(distorted):
    _, _, clean, aligned = distorted
    maps = Evidence.of_speaker(aligned, aligned.features).best_map()
    assert abs(aligned.features - clean).mean() > 0.4
    assert abs(mapped(aligned.features, maps) - clean).mean() < 0.05


def test_mllr_moves_even_unheard_means_and_map_only_heard_ones(distorted):
    hmms, distortion, _, aligned = distorted
    counts, old = Counts.empty(hmms), hmms.mixtures.gaussians()[0][:, 0, 0]
    counts.add(aligned)
    wanted = mapped(old, distortion)
    assert adaptation.regressed(hmms, counts).gaussians()[0][:, 0, 0] == pytest.approx(
        wanted, abs=0.3
    )
    means = adaptation.most_probable(hmms, counts, 0.5).gaussians()[0][:, 0, 0]
    assert means[:9] == pytest.approx(wanted[:9], abs=0.3)
    assert means[9:] == pytest.approx(old[9:], abs=1e-4)


def test_mllt_finds_the_axes_that_all_the_states_share():
    random = np.random.default_rng(0)
    hmms, text = random_hmms(random, gaussians=1, spread=30), "ABC" * 100
    mixing = np.eye(DIMENSIONS) + 0.3 * np.eye(DIMENSIONS, k=1)
    means, variances = hmms.mixtures.gaussians()
    frames = spoken(random, hmms, text) @ mixing
    hmms = hmms.having(Mixtures.of(means @ mixing, variances, *hmms.mixtures[1:]))
    turn = Evidence.of_correlation(align(hmms, graph_of(text), frames)).best_map()[0, :, :-1]
    deviations = frames - np.tile(np.repeat(means[:9, 0, 0] @ mixing, 6, axis=0), (100, 1))
    before, after = (np.corrcoef(x.T) - np.eye(4) for x in (deviations, deviations @ turn.T))
    assert abs(after).max() < 0.05 < 0.2 < abs(before).max()
