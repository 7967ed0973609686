"""The teacher: a message-passing network that labels clusters for a committee to learn from.

It reaches a lower error from the same labels than a `compact` model does, but is too slow for MD.
`teacher` defines its sizes and its file, `network` its function, `train_step` its update for the
training loop, and `prediction` its labels.
"""
