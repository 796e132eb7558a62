"""The paper's BiLSTM at 81,126 simulated voxels, beside plain torch with fused AdamW.

Both sides set up the network, train for the same epochs, keep the best, and predict the story.
"""

import numpy as np

from lexicortex.arrays import Rows
from lexicortex.hardware.tensors import best_device
from lexicortex.models.bilstm import BiLSTM
from plain_bilstm import PlainBiLSTM, predict_plain, train_plain
from timing import fastest, report

N_TRS, N_TRAINING = 291, 233
EPOCHS = 16
"""The fewest that a fit can take, with the paper's patience."""


def race(step, n_inputs, n_targets):
    rng, index = np.random.default_rng(0), np.arange(N_TRS)
    X, Y = (rng.standard_normal((N_TRS, n), dtype=np.float32) for n in (n_inputs, n_targets))
    rows, folds = Rows(index, 0 * index), [(index[:N_TRAINING], index[N_TRAINING:])]

    def ours():
        model = BiLSTM(epochs=EPOCHS, patience=EPOCHS).fit(X, Y, rows, folds)
        model.predict(X, rows)
        return model.learned()["training_loss"][-1]

    def plain():
        model = PlainBiLSTM(n_inputs, n_targets).to(best_device())
        losses = train_plain(model, X, Y, N_TRAINING, EPOCHS)
        predict_plain(model, X)
        return losses[-1, 0]

    (our_time, our_loss), (peer_time, peer_loss) = fastest(ours, 2), fastest(plain, 2)
    note = f"From other random weights, the last losses are {our_loss:.3f} and {peer_loss:.3f}."
    report(f"BiLSTM {step}, {n_inputs:,} -> {n_targets:,}", our_time, peer_time, 3, note)


if __name__ == "__main__":
    race("encoder", 768, 81_126)
    race("decoder", 81_126, 768)
