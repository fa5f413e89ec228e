"""Small Keras models, each with a batch of random data. They run on Keras 2 and 3."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
from keras import layers
from numpy.typing import NDArray

CLASSES = 10


@dataclass(frozen=True)
class Task:
    model: Any
    inputs: NDArray[Any]
    labels: NDArray[Any]

    def train(self, steps: int) -> None:
        for _ in range(steps):
            self.model.train_on_batch(self.inputs, self.labels)


def _classifier(source: Any, features: Any, inputs: NDArray[Any]) -> Task:
    model = keras.Model(source, layers.Dense(CLASSES, activation="softmax")(features))
    model.compile(optimizer="adam", loss="sparse_categorical_crossentropy", jit_compile=False)
    return Task(model, inputs, np.random.randint(CLASSES, size=len(inputs)))


def perceptron(batch: int) -> Task:
    source = keras.Input((256,))
    hidden = layers.Dense(1024, activation="relu")(source)
    hidden = layers.Dense(256, activation="relu")(hidden)
    return _classifier(source, hidden, np.random.rand(batch, 256).astype(np.float32))


def convnet(batch: int) -> Task:
    source = keras.Input((48, 48, 3))
    hidden = source
    for filters in (16, 32, 64, 128):
        shortcut = layers.Conv2D(filters, 1, strides=2)(hidden)
        for strides in (2, 1):
            hidden = layers.Conv2D(filters, 3, strides=strides, padding="same")(hidden)
            hidden = layers.ReLU()(layers.BatchNormalization()(hidden))
        hidden = layers.Add()([hidden, shortcut])
    features = layers.GlobalAveragePooling2D()(hidden)
    return _classifier(source, features, np.random.rand(batch, 48, 48, 3).astype(np.float32))


def transformer(batch: int) -> Task:
    vocabulary, length, width, heads = 6000, 96, 128, 4
    source = keras.Input((length,), dtype="int32")
    hidden = layers.Embedding(vocabulary, width)(source)
    for _ in range(3):
        attended = layers.MultiHeadAttention(heads, width // heads, dropout=0.1)(hidden, hidden)
        hidden = layers.LayerNormalization()(layers.Add()([hidden, attended]))
        expanded = layers.Dense(4 * width, activation="gelu")(hidden)
        hidden = layers.LayerNormalization()(layers.Add()([hidden, layers.Dense(width)(expanded)]))
    features = layers.GlobalAveragePooling1D()(hidden)
    return _classifier(source, features, np.random.randint(vocabulary, size=(batch, length), dtype=np.int32))


MODELS: dict[str, Callable[[int], Task]] = {
    "perceptron": perceptron,
    "convnet": convnet,
    "transformer": transformer,
}
