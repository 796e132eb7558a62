"""Images, their captions and embeddings, and the responses to them."""
