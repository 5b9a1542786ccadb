# Writes c.expected.npy with NumPy, from the inputs that launch.json generates. Run it from this folder.
import subprocess
import tempfile

import numpy as np

K = 512

with tempfile.TemporaryDirectory() as out:
    # The buffers are written even if the results differ from those that are expected now.
    subprocess.run(["npx", "wavesan", "run", "0-first.s", "--launch", "launch.json", "--out", out], check=False)
    a, b = (np.load(f"{out}/{name}.npy").reshape(-1, K).astype(np.float64) for name in ("arg0", "arg1"))

np.save("c.expected.npy", (a @ b.T).astype(np.float32))
