"""The PyTorch side of `cargo xtask bench --pytorch`: times one case and prints its rate.

Every window has the same length, so PyTorch pays nothing for padding, and it uses its fused Adam.
"""

import argparse
import json
import statistics
import sys
import time
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

VOCABULARY = 20_000

Step = Callable[[], object]


class RelationLstm(nn.Module):
    """Leeuwenberg and Moens' classifier, with a batch of its own."""

    batch = 1024
    classes = 2

    def __init__(self) -> None:
        super().__init__()
        self.word_table = nn.Embedding(VOCABULARY, 25)
        self.tag_table = nn.Embedding(55, 40)
        self.encoder = nn.LSTM(25 + 40 + 2, 100, batch_first=True)
        self.head = nn.Linear(100, self.classes)
        self.word_ids = torch.randint(VOCABULARY, (self.batch, 40))
        self.tag_ids = torch.randint(55, (self.batch, 40))
        self.distances = torch.rand(self.batch, 40, 2)

    def forward(self) -> Tensor:
        rows = torch.cat((self.word_table(self.word_ids), self.tag_table(self.tag_ids)), dim=2)
        rows = functional.dropout(rows, training=self.training)
        _, (last, _) = self.encoder(torch.cat((rows, self.distances), dim=2))
        logits: Tensor = self.head(functional.dropout(last[0], training=self.training))
        return logits


class RelationCnn(nn.Module):
    """LaBDA's classifier, with a batch of its own."""

    batch = 50
    classes = 3

    def __init__(self) -> None:
        super().__init__()
        sizes = [(VOCABULARY, 300), (189, 10), (189, 10)]
        self.tables = nn.ModuleList([nn.Embedding(*size) for size in sizes])
        self.filters = nn.ModuleList([nn.Conv1d(320, 200, width) for width in range(3, 6)])
        self.head = nn.Linear(600, self.classes)
        self.ids = [torch.randint(rows, (self.batch, 95)) for rows, _ in sizes]

    def forward(self) -> Tensor:
        rows = torch.cat([table(ids) for table, ids in zip(self.tables, self.ids, strict=True)], dim=2)
        channels = rows.permute(0, 2, 1)
        pooled = torch.cat([torch.relu(layer(channels)).amax(dim=2) for layer in self.filters], dim=1)
        logits: Tensor = self.head(functional.dropout(pooled, training=self.training))
        return logits


class BertLayer(nn.Module):
    """One layer of bert-base, with the queries, keys and values in one product."""

    def __init__(self) -> None:
        super().__init__()
        self.project = nn.Linear(768, 3 * 768)
        self.merge = nn.Linear(768, 768)
        self.expand = nn.Linear(768, 3072)
        self.contract = nn.Linear(3072, 768)
        self.attention_norm = nn.LayerNorm(768)
        self.output_norm = nn.LayerNorm(768)
        self.dropout = nn.Dropout(0.1)

    def forward(self, states: Tensor) -> Tensor:
        queries, keys, values = self.project(states).unflatten(2, (3, 12, 64)).permute(2, 0, 3, 1, 4)
        rate = self.dropout.p if self.training else 0.0
        mixed = functional.scaled_dot_product_attention(queries, keys, values, dropout_p=rate)
        states = self.attention_norm(states + self.dropout(self.merge(mixed.transpose(1, 2).flatten(2))))
        states = self.output_norm(states + self.dropout(self.contract(functional.gelu(self.expand(states)))))
        return states


class Bert(nn.Module):
    """bert-base under the least of heads, with a batch of its own. A length counts the two special pieces."""

    batch = 8
    length = 128
    classes = 2

    def __init__(self) -> None:
        super().__init__()
        self.piece_table = nn.Embedding(30_522, 768)
        self.position_table = nn.Embedding(512, 768)
        self.encoder = nn.Sequential(nn.LayerNorm(768), nn.Dropout(0.1), *[BertLayer() for _ in range(12)])
        self.head = nn.Linear(768, self.classes)
        self.piece_ids = torch.randint(30_522, (self.batch, self.length))

    def forward(self) -> Tensor:
        states = self.encoder(self.piece_table(self.piece_ids) + self.position_table(torch.arange(self.length)))
        logits: Tensor = self.head(states.mean(dim=1))
        return logits


def training_step(network: RelationLstm | RelationCnn | Bert, skip_gram: bool) -> Step:
    gold = torch.randint(network.classes, (network.batch,))
    context_layer = nn.Linear(25, VOCABULARY)
    centres = torch.randint(VOCABULARY, (network.batch,))
    contexts = torch.randint(VOCABULARY, (network.batch,))
    adam = torch.optim.Adam([*network.parameters(), *context_layer.parameters()], fused=True)

    def step() -> None:
        loss = functional.cross_entropy(network(), gold)
        if skip_gram and isinstance(network, RelationLstm):
            loss = loss + 0.1 * functional.cross_entropy(context_layer(network.word_table(centres)), contexts)
        torch.autograd.backward(loss)
        adam.step()
        adam.zero_grad()

    return step


def reading_step(texts: list[str]) -> Step:
    """bert-base over the texts' pieces, in full batches with no overlap, which is the least work that reads them all."""
    from tokenizers import Tokenizer

    tokenizer, network = Tokenizer.from_pretrained("google-bert/bert-base-uncased").compile(), Bert().eval()

    def step() -> None:
        ids = torch.tensor([piece for encoding in tokenizer.encode_batch(texts) for piece in encoding.ids])
        for batch in functional.pad(ids, (0, -len(ids) % Bert.length)).view(-1, Bert.length).split(Bert.batch):
            network.piece_ids = batch
            with torch.inference_mode():
                network()

    return step


def workload(case: str) -> tuple[Step, float]:
    """A step, and the examples, words or GFLOP in it. The notes' texts come as JSON on standard input."""
    if case == "notes":
        texts = json.load(sys.stdin.buffer)
        return reading_step(texts), sum(len(text.split()) for text in texts)
    if case == "sgemm":
        matrix = torch.rand(2048, 2048)
        return lambda: torch.mm(matrix, matrix), 2 * 2048**3 / 1e9
    network = Bert() if case.startswith("transformer") else RelationCnn() if case.startswith("cnn") else RelationLstm()
    if case.endswith("predict"):
        return torch.inference_mode()(network.eval().forward), network.batch
    return training_step(network, skip_gram=case == "joint_train"), network.batch


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case")
    parser.add_argument("--threads", type=int, required=True)
    parser.add_argument("--device", type=torch.device, required=True)
    parser.add_argument("--seconds", type=float, required=True)
    arguments = parser.parse_args()
    torch.set_default_device(arguments.device)
    torch.set_num_threads(arguments.threads)
    torch.set_flush_denormal(True)

    step, amount = workload(arguments.case)
    durations: list[float] = []
    while len(durations) < 7 or sum(durations) < arguments.seconds:
        began = time.perf_counter()
        step()
        if arguments.device.type == "cuda":
            torch.cuda.synchronize(arguments.device)
        durations.append(time.perf_counter() - began)
    print(amount / statistics.median(durations[2:]))


if __name__ == "__main__":
    main()
