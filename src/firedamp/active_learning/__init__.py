"""The stages of `learn`: sampling, selection, labelling, training, exploration and distillation."""
