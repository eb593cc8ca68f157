"""Rankings that follow the pairs that met, with nothing of size n × n."""
