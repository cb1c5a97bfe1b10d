"""Spectral whitening divides complex64 zeros by their magnitude on a silent clip.

expect: harmful op=RealDiv phase=forward step=6 training_step=6 cause=zero_over_zero root=data
needs: own recorder
"""

import numpy as np
import tensorflow as tf

rng = np.random.default_rng(0)
gains = tf.Variable(tf.ones(17))


@tf.function
def train_step(clips):
    spectrum = tf.signal.rfft(clips)
    magnitude = tf.cast(tf.abs(spectrum), tf.complex64)
    whitened = spectrum / magnitude  # origin
    with tf.GradientTape() as tape:
        restored = tf.signal.irfft(whitened * tf.complex(gains, 0.0))
        loss = tf.reduce_mean(tf.square(restored - clips))
    gains.assign_sub(0.5 * tape.gradient(loss, gains))
    return loss


audio = rng.normal(size=(10, 4, 32)).astype("float32")
audio[6, 1] = 0.0
for clips in audio:
    train_step(clips)
