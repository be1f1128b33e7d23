import numpy as np
import pytest
from scipy.special import log_softmax as true_log_softmax

from s2st_models.neural import Adam, Perceptron, log_softmax, softmax_errors


def test_gradients_agree_with_finite_differences():
    random = np.random.default_rng(0)
    network = Perceptron(
        [layer.astype(float) for layer in Perceptron.random([3, 5, 4, 3], 0).layers]
    )
    inputs, wanted = random.normal(size=(6, 3)), random.integers(3, size=6)

    def loss():
        return -true_log_softmax(network.activations(inputs)[-1], axis=1)[range(6), wanted].sum()

    values = network.activations(inputs)
    assert log_softmax(values[-1]) == pytest.approx(true_log_softmax(values[-1], axis=1))
    _, *gradients = network.gradients(values, softmax_errors(values[-1], wanted)[0])
    for layer, gradient in zip(network.layers, gradients, strict=True):
        for place in np.ndindex(layer.shape):
            before = loss()
            layer[place] += 1e-6
            assert (loss() - before) / 1e-6 == pytest.approx(gradient[place], abs=1e-3)


def test_adam_learns_exclusive_or():
    network, inputs = Perceptron.random([2, 16, 2], 0), np.float32([[0, 0], [0, 1], [1, 0], [1, 1]])
    adam, wanted = Adam(network.layers, 0.05, 200), np.array([0, 1, 1, 0])
    for _ in range(200):
        values = network.activations(inputs)
        errors, loss = softmax_errors(values[-1], wanted)
        adam.step(network.gradients(values, errors)[1:])
    assert loss < 0.05
