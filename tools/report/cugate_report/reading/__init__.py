"""From files to the model. Whatever leaves here is well typed, finite and printable."""
