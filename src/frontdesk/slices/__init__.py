"""The contract with the host: views of its data, and the one way to read them."""
