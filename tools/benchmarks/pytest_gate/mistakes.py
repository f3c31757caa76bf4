"""Plants a mistake for each test in a copy of layers.py, and says which of them a run of the gate caught and placed.

cp -r tools/benchmarks/pytest_gate /tmp/copy && cd /tmp/copy
pytest test_layers.py --cugate-record
python mistakes.py plant && pytest test_layers.py --cugate; python mistakes.py score
"""

import json
import sys
from pathlib import Path

# By test: what the mistake is, the text that it replaces, and its own text, with "# here" on each right line.
MISTAKES = {
    "test_scale": (
        "a strided Triton load",
        "tl.store(y + at, 2 * tl.load(x + at, mask=at < n), mask=at < n)",
        "at = at % 16 * (n // 16) + at // 16\n"
        "    tl.store(y + at, 2 * tl.load(x + at, mask=at < n), mask=at < n)  # here",
    ),
    "test_softplus": ("FP64 in Triton", "tl.exp(values))", "tl.exp(values.to(tl.float64)))  # here"),
    "test_rms_norm": ("the autotuner lost its best choice", "(1, 8)", "(1,)"),
    "test_decode_step": (
        "more Python",
        "        x = torch.relu(",
        "        assert sum(range(800)) > 0  # here\n        x = torch.relu(",
    ),
    "test_clip_norm": (".item()", "gradient.norm().clamp(min=1)", "max(gradient.norm().item(), 1)  # here"),
    "test_scores": (".contiguous()", "keys.transpose(1, 2)", "keys.transpose(1, 2).contiguous()  # here"),
    "test_gated": (
        "a graph break",
        "    return hidden * x + 1",
        "    torch._dynamo.graph_break()  # here\n    return hidden * x + 1  # here",
    ),
    "test_mean_loss": (
        "more peak memory",
        "logits.chunk(2):\n        total = total + chunk.exp().sum()",
        "[logits]:\n        total = total + chunk.exp().sum()  # here",
    ),
    "test_normalised": ("a CuPy copy", "cupy.subtract(values, mean)", "cupy.subtract(values.copy(), mean)  # here"),
}


def plant(library: Path) -> None:
    text = library.read_text()
    for _, right, wrong in MISTAKES.values():
        text = text.replace(right, wrong)
    library.write_text(text)


def score(library: Path) -> None:
    lines = library.read_text().splitlines()
    for item in json.loads(Path("cugate-summary/verdicts.json").read_text())["results"]:
        what, _, wrong = MISTAKES.get(item["test_case"].partition("::")[2], ("no mistake", "", ""))
        places = [cause for cause in item.get("causes", []) if cause.get("file", "").endswith(library.name)]
        named = lines[places[0]["line"] - 1] if places else ""
        is_right = any("# here" in line and line.strip() in named for line in wrong.splitlines())
        print(f"{what:36}{item['verdict']:14}{'right line' if is_right else 'line:' + named if named else 'no line'}")


if __name__ == "__main__":
    {"plant": plant, "score": score}[sys.argv[1]](Path("layers.py"))
