"""What a small model's move is charged, with and without the variables that keep libraries to one thread.

    python -m benchmarks.sandbox.spinning_threads [PYTHON]

PYTHON is an interpreter that has the libraries; any that it lacks is left out. A bot's clock counts all the CPU time
of its process from one answer to the next, so each move here is followed by a pause, as while the others play.
"""

import os
import subprocess
import sys

from arena.sandbox.environment import BOT_ENVIRONMENT

DATA = """
import numpy as np, time
rng = np.random.default_rng(0)
X, W = rng.random((32, 512), dtype=np.float32), rng.random((512, 512), dtype=np.float32)
TRAINING = rng.random((200, 512)), rng.random(200)
"""
MOVES = {
    "numpy": "move = lambda: X @ W",
    "onnxruntime": """
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
x, y = (helper.make_tensor_value_info(name, TensorProto.FLOAT, X.shape) for name in "xy")
nodes = [helper.make_node("MatMul", ["x", "w"], ["y"])]
graph = helper.make_graph(nodes, "bot", [x], [y], [numpy_helper.from_array(W, "w")])
model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
session = onnxruntime.InferenceSession(model.SerializeToString())
move = lambda: session.run(None, {"x": X})
""",
    "torch": "import torch; x, w = torch.tensor(X), torch.tensor(W); move = lambda: x @ w",
    "torch, 2 threads": """
import torch
torch.set_num_threads(2)
x, w = torch.tensor(X), torch.tensor(W)
move = lambda: x @ w
""",
    "jax": "import jax; f = jax.jit(lambda x, w: x @ w); move = lambda: f(X, W).block_until_ready()",
    "scikit-learn": """
from sklearn.ensemble import HistGradientBoostingRegressor
model = HistGradientBoostingRegressor(max_iter=5, max_bins=15).fit(*TRAINING)
move = lambda: model.predict(X)
""",
    "lightgbm": """
import lightgbm
model = lightgbm.LGBMRegressor(n_estimators=5, verbose=-1).fit(*TRAINING)
move = lambda: model.predict(X)
""",
    "xgboost": """
import xgboost
model = xgboost.XGBRegressor(n_estimators=5, max_bin=15).fit(*TRAINING)
move = lambda: model.predict(X)
""",
    "opencv": "import cv2; move = lambda: cv2.GaussianBlur(W, (5, 5), 0)",
}
TIMING = """
move(); time.sleep(0.3)
start = time.process_time()
for _ in range(20):
    move(); time.sleep(0.1)
print((time.process_time() - start) / 20 * 1000)
"""


def charged_ms(python: str, move: str, variables: dict[str, str]) -> float | None:
    plain = {name: value for name, value in os.environ.items() if name not in BOT_ENVIRONMENT}
    script = "\n".join([DATA, move, TIMING])
    ran = subprocess.run([python, "-c", script], env=plain | variables, capture_output=True, text=True, check=False)
    if "ModuleNotFoundError" in ran.stderr:
        return None
    if ran.returncode:
        raise SystemExit(ran.stderr)
    return float(ran.stdout.split()[-1])


def main(python: str = sys.executable) -> None:
    print(f"{'CPU ms for a move':20}{'default':>10}{'as a bot':>10}")
    for name, move in MOVES.items():
        default, as_bot = (charged_ms(python, move, variables) for variables in ({}, BOT_ENVIRONMENT))
        print(f"{name:20}" + ("  not installed" if default is None else f"{default:10.2f}{as_bot:10.2f}"), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
