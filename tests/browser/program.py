"""The run that the page is tested on: a harmless mask in every step, and a log of zero from step 30 on."""

import tensorflow as tf

weights = tf.Variable([[0.0, 1.0]], name="weights")


def cross_entropy(labels, logits):
    probs = tf.nn.softmax(logits)
    logs = tf.math.log(probs)  # <img src=x onerror=alert(1)>
    return -tf.reduce_sum(labels * logs)


@tf.function
def train_step(x, scores):
    attention = tf.nn.softmax(scores + tf.constant([[0.0, float("-inf")]]))
    with tf.GradientTape() as tape:
        loss = cross_entropy(attention[:, ::-1], x @ weights)
    weights.assign_sub(0.01 * tape.gradient(loss, weights))
    return loss


for step in range(40):
    train_step(tf.constant([[200.0 if step == 30 else 1.0]]), tf.constant([[1.0, 2.0]]))
