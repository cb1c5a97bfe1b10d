"""Edges are masked on every step and a log is discarded; then a node with no neighbour breaks the softmax.

expect: harmful op=Softmax phase=forward step=4 training_step=4 cause=fully_masked_softmax root=data stock_root=formula
"""

import numpy as np
import tensorflow as tf

nodes = tf.random.stateless_normal((4, 3), (9, 1))
mixing = tf.Variable(tf.eye(3))


@tf.function
def neighbourhood(affinity, edges):
    blocked = tf.where(edges > 0, tf.zeros_like(edges), tf.fill(tf.shape(edges), -np.inf))
    logits = tf.nn.leaky_relu(affinity) + blocked
    return tf.nn.softmax(logits, axis=-1)  # origin


@tf.function
def learn(edges):
    prior = tf.where(edges > 0, tf.math.log(edges), tf.zeros_like(edges))
    with tf.GradientTape() as tape:
        hidden = nodes @ mixing
        attention = neighbourhood(hidden @ tf.transpose(hidden) + prior, edges)
        cost = tf.reduce_mean(tf.abs(attention @ hidden - nodes))
    mixing.assign_sub(0.05 * tape.gradient(cost, mixing))
    return cost


for epoch in range(6):
    ring = np.roll(np.eye(4), 1, 1) + 2 * np.roll(np.eye(4), -1, 1)
    if epoch == 4:
        ring[2] = 0
    learn(tf.constant(ring, tf.float32))
