"""What there is to review and what people made of it: index, sample, queue, decisions. Pure."""
