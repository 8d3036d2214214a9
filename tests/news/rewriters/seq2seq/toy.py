"""A toy pair of styles, and a small mBART that has been taught only to copy and mend text.

Low: "Anna è stata colpita in cucina a Valdirosa". High: "Marco ha colpito Anna in cucina a Valdirosa".
Only the facts say who did it, and no case has sentences in both styles.

    python -m tests.news.rewriters.seq2seq.toy [SEED]...
"""

import random
import sys
import tempfile
from dataclasses import replace
from itertools import product
from pathlib import Path

import torch
from transformers import MBart50Tokenizer, MBartConfig, MBartForConditionalGeneration

from tests.news.support import requests
from unslant import Case, Seq2SeqRewriter, train_rewriter
from unslant.encoders.runtime import quiet_transformers
from unslant.news.examples import Labelled, as_json_lines
from unslant.news.rewriters.seq2seq.settings import Settings
from unslant.news.scene import Sentence

WOMEN = ("Anna", "Ilde", "Tosca", "Nives", "Delia", "Rita")
MEN = ("Marco", "Ugo", "Dario", "Livio", "Ettore", "Piero")
VERBS = ("colpit", "ferit", "aggredit", "minacciat")
ROOMS = ("cucina", "cortile", "strada", "auto")
TOWNS = ("Valdirosa", "Pratolungo", "Roccabruna", "Fontechiara")
WORDS = [*WOMEN, *MEN, *ROOMS, *TOWNS, *VERBS]
WORDS += ["è", "stata", "ha", "in", "a", "marito", "coltello", "casa", "non", "rilevato", "—"]
SETTINGS = Settings(
    variant="meta-src", steps=200, denoising_steps=100, learning_rate=6e-3, warmup_steps=10, token_limit=40
)


BRIEFLY = ("--steps", "6", "--denoising-steps", "2", "--warmup-steps", "2", "--batch-size", "5")


def events(seed=0):
    """(low, high, card) for every event, in a random order."""
    rows = [
        (
            f"{woman} è stata {verb}a in {room} a {town}",
            f"{man} ha {verb}o {woman} in {room} a {town}",
            Case(woman, man, "marito", "coltello", town, "casa", "convicted"),
        )
        for woman, man, verb, room, town in product(WOMEN, MEN, VERBS, ROOMS, TOWNS)
    ]
    return random.Random(seed).sample(rows, len(rows))


def write_corpus(file, seed=0, size=1000):
    """Writes sentences to train on, and returns events of other cases."""
    rows = events(seed)
    cards = list(dict.fromkeys(card for *_, card in rows))
    random.Random(seed).shuffle(cards)
    number = {card: at for at, card in enumerate(cards)}
    sentences = [
        Labelled(high if number[card] % 2 else low, bool(number[card] % 2), str(number[card]), card)
        for low, high, card in rows
        if number[card] >= 20
    ]
    Path(file).write_text(as_json_lines(sentences[:size]), encoding="utf-8")
    return [row for row in rows if number[row[2]] < 20][:100]


def pieces():
    return [
        (piece, -1.0)
        for piece in ("<unk>", "<s>", "</s>", "▁", ",", ".", "a", "o", *(f"▁{w}" for w in WORDS))
    ]


def build_mbart(folder, steps=0, seed=0, dropout=0.0):
    """Pretraining is on words in random order, so it teaches neither style."""
    tokenizer = MBart50Tokenizer(vocab=pieces())
    sizes = {"layers": 1, "attention_heads": 4, "ffn_dim": 64}
    config = MBartConfig(
        vocab_size=len(tokenizer),
        d_model=48,
        max_position_embeddings=64,
        dropout=dropout,
        init_std=0.1,
        decoder_start_token_id=tokenizer.eos_token_id,
        **{f"{part}_{name}": size for part in ("encoder", "decoder") for name, size in sizes.items()},
    )
    torch.manual_seed(seed)
    model = MBartForConditionalGeneration(config)
    # Starting with attention to the same position, it learns to copy in a second and not in minutes.
    encoder, decoder = model.get_encoder(), model.get_decoder()
    decoder.embed_positions.load_state_dict(encoder.embed_positions.state_dict())
    for name in ("q", "k", "v", "out"):
        torch.nn.init.eye_(decoder.layers[0].encoder_attn.get_submodule(f"{name}_proj").weight)
    adam = torch.optim.Adam(model.parameters(), fused=True)
    words = torch.tensor(tokenizer.convert_tokens_to_ids([piece for piece, _ in pieces()[4:]]))
    code, end = (torch.full((16, 1), at) for at in tokenizer.convert_tokens_to_ids(["it_IT", "</s>"]))
    for step in range(steps):
        text = words[torch.randint(len(words), (16, 4 + step * 7 % 19))]
        masked = text.masked_fill(torch.rand(text.shape) < 0.05, tokenizer.mask_token_id)
        adam.param_groups[0]["lr"] = 5e-3 * min(1, (step + 1) / 20, 3 * (1 - step / steps))
        model(torch.cat([code, masked, end], 1), labels=torch.cat([code, text, end], 1)).loss.backward()
        adam.step()
        adam.zero_grad()
    with quiet_transformers():
        model.save_pretrained(folder)
        tokenizer.save_pretrained(folder)
    return folder


def ask(engine, rows):
    return engine.rewrite([requests([Sentence.alone(low)], card, rules=())[0] for low, *_, card in rows])


def share(model, rows, column=1):
    """Of the best beams, the share that equal a row's high sentence, or its low one for column 0."""
    answers = ask(Seq2SeqRewriter(model, beams=2), rows)
    return sum(answer[:1] == [row[column]] for answer, row in zip(answers, rows, strict=True)) / len(rows)


PRETRAINING_STEPS = 150

if __name__ == "__main__":
    runs = {
        "trained": SETTINGS,
        "denoising alone": replace(SETTINGS, denoising_steps=SETTINGS.steps),
        "back-translation alone": replace(SETTINGS, denoising_steps=0),
    }
    for seed in map(int, sys.argv[1:] or [0]):
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            base = build_mbart(folder / "base", PRETRAINING_STEPS, seed)
            unseen = write_corpus(folder / "train.jsonl", seed)
            line = f"seed {seed}: before {share(base, unseen):.0%} (copies {share(base, unseen, 0):.0%})"
            for name, settings in runs.items():
                train_rewriter(
                    folder / "train.jsonl", folder / name, replace(settings, seed=seed), model=base
                )
                line += f", {name} {share(folder / name, unseen):.0%}"
            sys.stdout.write(line + "\n")
