"""What checkpoints cost, and whether killed runs resume from them."""
