"""A student learns from a few labels and from a stop_gradient moving-average teacher whose weight ramps up from 0.

expect: ok symptom=none
"""

import keras
import numpy as np
import tensorflow as tf
from keras import layers

keras.utils.set_random_seed(89)
rng = np.random.default_rng(89)

y = rng.integers(0, 4, 2048)
x = (rng.normal(size=(4, 12))[y] + rng.normal(size=(2048, 12))).astype("float32")
student = keras.Sequential(
    [keras.Input((12,)), layers.GaussianNoise(0.5), layers.Dense(32, activation="relu"), layers.Dense(4)]
)
teacher = keras.models.clone_model(student)
teacher.set_weights(student.get_weights())
opt = keras.optimizers.Adam(5e-3)


@tf.function
def step(unlabelled, weight):
    with tf.GradientTape() as tape:
        loss = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(y[:48], student(x[:48], training=True)))
        goal = tf.stop_gradient(tf.nn.softmax(teacher(unlabelled)))
        loss += weight * tf.reduce_mean((tf.nn.softmax(student(unlabelled, training=True)) - goal) ** 2)
    opt.apply(tape.gradient(loss, student.trainable_variables), student.trainable_variables)
    for slow, fast in zip(teacher.trainable_variables, student.trainable_variables):
        slow.assign(0.95 * slow + 0.05 * fast)
    return loss


losses = [float(step(x[rng.integers(0, 2048, 64)], tf.constant(min(1.0, n / 200)))) for n in range(350)]

print(f"first loss {losses[0]:.5g}")
print(f"last loss {losses[-1]:.5g}")
