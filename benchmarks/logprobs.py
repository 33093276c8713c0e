"""Check `predictions_from_logprobs` against a real language model, SmolLM2-135M-Instruct.

The model answers questions about clinc/oos-eval's queries, and each answer is stored with its 20
likeliest tokens through the openai library's own types. Directly, an option's probability is the
sum over its spellings of the product of their tokens' probabilities, from the whole vocabulary.
Needs torch and transformers.
"""

from collections import Counter
from copy import deepcopy
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from completions import chat, response
from harness import Project
from openai.types.chat import ChatCompletion
from openai.types.responses import Response
from transformers import AutoModelForCausalLM, AutoTokenizer

from benchmarks.measure import print_header, print_row
from benchmarks.sentences import clinc

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
TOP, LONGEST, QUERIES_PER_INTENT = 20, 6, 5
INTENTS = ["credit_score", "credit_limit", "weather", "book_flight", "recipe"]
LABELS = [intent.replace("_", " ") for intent in INTENTS]


class Task(NamedTuple):
    question: str
    answers: list[str]  # to an example of each intent
    opening: str  # what the answer is made to start with
    arguments: dict[str, Any]


TASKS = {
    "plain": Task("Name the topic.", LABELS, "", {"options": [*LABELS, "other"]}),
    "in_json": Task(
        "Name the topic, as JSON.",
        [f'{{"topic": "{label}"}}' for label in LABELS],
        '{"topic": "',
        {"options": [*LABELS, "other"], "field": "topic"},
    ),
    "yes_or_no": Task(
        "Is this about credit? Say yes or no.",
        ["yes", "yes", "no", "no", "no"],
        "",
        {"options": ["no", "yes", "other"]},
    ),
}


class Speaker:
    """The model after reading some text."""

    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer, self.cache = model, tokenizer, None

    def read(self, tokens: list[int]) -> torch.Tensor:
        """The chances of what follows each token."""
        output = self.model(torch.tensor([tokens]), past_key_values=self.cache, use_cache=True)
        self.cache, chances = output.past_key_values, output.logits[0].double().softmax(-1)
        self.next = chances[-1]
        return chances

    def fork(self) -> Speaker:
        other = Speaker(self.model, self.tokenizer)
        other.cache, other.next = deepcopy(self.cache), self.next
        return other

    def answer(self) -> list[dict[str, float]]:
        """The likeliest token each time, with its rivals."""
        steps = []
        while len(steps) < LONGEST and self.next.argmax() != self.tokenizer.eos_token_id:
            chances, tokens = (part.tolist() for part in self.next.topk(TOP))
            steps.append(
                {self.tokenizer.decode(t): p for t, p in zip(tokens, chances, strict=True)}
            )
            self.read(tokens[:1])
        return steps

    def chance_of(self, label: str) -> float:
        total = 0.0
        for text in {space + case(label) for space in ("", " ") for case in (str, str.capitalize)}:
            first, *rest = tokens = self.tokenizer.encode(text)
            later = self.fork().read(tokens[:-1])[range(len(rest)), rest].prod() if rest else 1
            total += float(self.next[first] * later)
        return total


def ask(model: Any, tokenizer: Any, name: str, task: Task) -> list[dict[str, Any]]:
    def turn(role: str, text: str) -> str:
        return f"<|im_start|>{role}\n{text}<|im_end|>\n"

    texts = {i: [text for text, intent in clinc()["test"] if intent == i] for i in INTENTS}
    primed = Speaker(model, tokenizer)
    examples = [
        turn("user", texts[intent][-1]) + turn("assistant", answer)
        for intent, answer in zip(INTENTS, task.answers, strict=True)
    ]
    primed.read(tokenizer.encode(turn("system", task.question) + "".join(examples)))
    rows = []
    for n, text in enumerate(t for i in INTENTS for t in texts[i][:QUERIES_PER_INTENT]):
        speaker = primed.fork()
        speaker.read(tokenizer.encode(f"{turn('user', text)}<|im_start|>assistant\n{task.opening}"))
        direct = [speaker.chance_of(label) for label in task.arguments["options"]]
        steps = [*filter(None, [task.opening]), *speaker.answer()]
        body = Response(**response(*steps)) if n % 2 else ChatCompletion(**chat(*steps))
        rows.append({"task": name, "custom_id": n, "response": body.to_json(), "direct": direct})
    return rows


def main(folder: Path) -> None:
    model = AutoModelForCausalLM.from_pretrained(MODEL, dtype=torch.float32)
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    with torch.no_grad():
        calls = [row for name, task in TASKS.items() for row in ask(model, tokenizer, name, task)]
    project = Project(folder, calls=calls)
    project.inputs.clear()
    for name, task in TASKS.items():
        relation = f"(from main.calls where task = '{name}')"
        call = f"predictions_from_logprobs({relation!r}, keep=['direct'], **{task.arguments!r})"
        project.write(f"models/{name}.sql", f"{{{{ dbt_confidence.{call} }}}}")
    project.run()

    reasons = Counter[str]()
    print_header("task", "answers", "valid", "same pick", "median gap", "largest gap")
    for name, task in TASKS.items():
        rows = project.rows(f"from {name}")
        reasons.update(filter(None, (row["invalid_reason"] for row in rows)))
        valid = [row for row in rows if row["invalid_reason"] is None]
        listed = [dict(zip(row["options"], row["probabilities"], strict=True)) for row in valid]
        ours = np.array(
            [[ps.get(label, 0) for label in task.arguments["options"]] for ps in listed]
        )
        direct = np.array([row["direct"] for row in valid])
        gaps = np.abs(ours - direct).max(axis=1)
        same = (ours.argmax(axis=1) == direct.argmax(axis=1)).sum()
        print_row(name, len(rows), len(valid), same, f"{np.median(gaps):.4f}", f"{gaps.max():.4f}")
    print(f"\nInvalid: {dict(reasons)}")
