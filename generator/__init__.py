"""Question generation: a keyword-conditioned LSTM, masked-LM rewriting, and chat-model paraphrasing."""
