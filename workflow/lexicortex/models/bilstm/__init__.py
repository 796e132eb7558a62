"""The paper's bidirectional LSTM. It is the only mapping that imports torch."""

from lexicortex.models.bilstm.training import BiLSTM

__all__ = ["BiLSTM"]
