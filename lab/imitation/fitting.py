"""scikit-learn's perceptron, fitted a round at a time on scaled numbers."""

import math
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rabble.engine import InvalidValueError
from rabble.lab.imitation.cases import Cases
from rabble.systems.neural import Network
from rabble.systems.neural.shapes import Shape

Numbers = NDArray[np.float64]

_CURVES = {"linear": "identity", "relu": "relu", "tanh": "tanh", "sigmoid": "logistic"}
_BATCH = 200
_STEPS = 400  # in a round, at least
_HALF_RATE_AFTER = 4  # rounds
_NEVER = -1e4  # the bias of an option that no case picks


@dataclass(frozen=True)
class Scaling:
    middle: Numbers
    spread: Numbers  # 0 where there is none

    @classmethod
    def of(cls, table: Numbers) -> "Scaling":
        steady = np.ptp(table.astype(np.float32), axis=0) == 0
        return cls(table.mean(axis=0), np.where(steady, 0, table.std(axis=0)))

    @property
    def factor(self) -> Numbers:
        """Nothing can be learned of an input that never varied, so the network is to ignore it."""
        return 1 / np.where(self.spread > 0, self.spread, np.inf)

    def __call__(self, table: Numbers) -> Numbers:
        return (table - self.middle) * self.factor


class Fit:
    """Each round starts Adam afresh from the weights so far. So those are all that a checkpoint needs."""

    def __init__(self, cases: Cases, shape: Shape, seed: int, learning_rate: float) -> None:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        self._shape, self._seed, self._rate = shape, seed, learning_rate
        self._scaled_in = Scaling.of(cases.inputs)
        self._inputs = self._scaled_in(cases.inputs)
        self._scaled_out = None if cases.are_picks else Scaling.of(cases.outputs)
        if self._scaled_out:
            wanted: NDArray[Any] = self._scaled_out(cases.outputs)
            self._wanted = wanted[:, 0] if shape.sizes[-1] == 1 else wanted
        else:
            picked, places = np.unique(cases.outputs, return_inverse=True)
            if len(picked) < 2:
                raise InvalidValueError(
                    f"imitate: every case to learn from picks {picked.item()!r:.60}, "
                    "so there is no choice to learn"
                )
            self._wanted = np.array([shape.output_names.index(each) for each in picked.tolist()])[places]
        passes = math.ceil(_STEPS / math.ceil(len(cases) / _BATCH))
        self.model: Any = (MLPClassifier if cases.are_picks else MLPRegressor)(
            hidden_layer_sizes=shape.sizes[1:-1],
            activation=_CURVES[shape.activation],
            batch_size=min(_BATCH, len(cases)),
            max_iter=passes,
            n_iter_no_change=np.inf,
            warm_start=True,
        )

    def run(self, number: int) -> None:
        """The rounds are numbered from 0."""
        self.model.set_params(learning_rate_init=self._rate / (1 + number / _HALF_RATE_AFTER))
        self.model.set_params(random_state=np.random.RandomState(np.random.MT19937([self._seed, number])))
        self._fit(self._inputs, self._wanted)

    def _fit(self, inputs: Numbers, wanted: NDArray[Any]) -> None:
        from sklearn.exceptions import ConvergenceWarning

        with warnings.catch_warnings(), np.errstate(all="ignore"):
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.filterwarnings("ignore", "Got `batch_size`")
            warnings.filterwarnings("error", "Training interrupted")  # it would swallow Ctrl-C
            try:
                self.model.fit(inputs, wanted)
            except UserWarning as warning:
                if isinstance(warning.__context__, KeyboardInterrupt):
                    raise KeyboardInterrupt from None
                raise

    @property
    def state(self) -> Numbers:
        return np.concatenate([each.ravel() for each in self._layers()])

    def resume(self, state: Numbers) -> None:
        # A fit on a few cases gives the model its layers.
        few = [0] if self._scaled_out else np.unique(self._wanted, return_index=True)[1]
        passes = self.model.max_iter
        self.model.set_params(max_iter=1, random_state=0)
        self._fit(self._inputs[few], self._wanted[few])
        self.model.set_params(max_iter=passes)
        if state.shape != self.state.shape:
            raise InvalidValueError("It is damaged: its weights do not fit its layers.")
        at = 0
        for array in self._layers():
            array[...] = state[at : (at := at + array.size)].reshape(array.shape)

    def _layers(self) -> list[Numbers]:
        return [*self.model.coefs_, *self.model.intercepts_]

    def network(self) -> Network:
        """With the scaling folded into its first and last layers."""
        weights, biases, shape = list(self.model.coefs_), list(self.model.intercepts_), self._shape
        weights[0] = weights[0] * self._scaled_in.factor[:, None]
        biases[0] = biases[0] - (self._scaled_in.middle[:, None] * weights[0]).sum(axis=0)
        if out := self._scaled_out:
            weights[-1], biases[-1] = weights[-1] * out.spread, biases[-1] * out.spread + out.middle
        else:
            picked = self.model.classes_
            last, bias = np.zeros(shape.sizes[-2:]), np.full(shape.sizes[-1], _NEVER)
            bias[picked] = 0
            learned = picked[1:] if len(picked) == 2 else picked  # of two, it learns the second's odds
            last[:, learned], bias[learned] = weights[-1], biases[-1]
            weights[-1], biases[-1] = last, bias
        return Network(
            weights,
            biases,
            activation=shape.activation,
            output=shape.output,
            input_names=shape.input_names,
            output_names=shape.output_names,
        )
