"""Trains a small classifier, with a loss that goes NaN. Usage: python train.py LOGDIR"""

import sys

import numpy as np
import tensorflow as tf

import tensorboard_plugin_tfdbg as tfdbg

# Four well-separated clusters of points, one per class.
random = np.random.default_rng(0)
classes = random.integers(0, 4, 1280)
points = (random.normal(size=(4, 8))[classes] * 2 + random.normal(size=(1280, 8))).astype("float32")
batches = tf.data.Dataset.from_tensor_slices((points, np.eye(4, dtype="float32")[classes])).batch(64)

hidden_weights = tf.Variable(random.normal(0, 0.1, (8, 16)).astype("float32"), name="hidden")
output_weights = tf.Variable(random.normal(0, 0.1, (16, 4)).astype("float32"), name="output")
weights = [hidden_weights, output_weights]
optimizer = tf.keras.optimizers.Adam(learning_rate=0.2)


def cross_entropy(labels: tf.Tensor, logits: tf.Tensor) -> tf.Tensor:
    probs = tf.nn.softmax(logits)
    log_probs = tf.math.log(probs)
    return -tf.reduce_mean(tf.reduce_sum(labels * log_probs, axis=1))


@tf.function
def train_step(inputs: tf.Tensor, labels: tf.Tensor) -> tf.Tensor:
    with tf.GradientTape() as tape:
        logits = tf.nn.relu(inputs @ hidden_weights) @ output_weights
        loss = cross_entropy(labels, logits)
    optimizer.apply_gradients(zip(tape.gradient(loss, weights), weights, strict=True))
    return loss


tfdbg.record(sys.argv[1])
for step, (inputs, labels) in enumerate(batches):
    loss = train_step(inputs, labels)
    if step % 2 == 0:
        print(f"step {step:2}  loss {loss:.4f}")
