"""The method `tune`: its texts, examples drawn from them, the loss, the model in training, and the run."""
