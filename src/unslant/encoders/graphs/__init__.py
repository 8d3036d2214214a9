"""Models as ONNX graphs: making them, keeping them and running them."""
