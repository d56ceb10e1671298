"""Tables, figures and the run's page, made from scores and predictions."""
