"""All of training: data sets, fitting, nets, evaluation and the default model's recipe."""
