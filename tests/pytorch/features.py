"""Healthy uses of PyTorch's less common features. Each runs plainly and then recorded, and a line of JSON tells how."""

import copy
import io
import json
import sys

import torch
from torch import nn
from torch.utils.checkpoint import checkpoint

import tensorboard_plugin_tfdbg as tfdbg


def mlp():
    return nn.Sequential(nn.Linear(4, 8), nn.Tanh(), nn.Linear(8, 1))


def train(model, loss_of=None, optimizer=None, shape=(8, 4)):
    optimizer = optimizer or torch.optim.Adam(model.parameters())
    for _ in range(4):
        x = torch.randn(shape)
        optimizer.zero_grad()
        (loss_of or (lambda x: model(x).square().mean()))(x).backward()
        optimizer.step()
    return model


def sparse_embedding():
    table = nn.Embedding(50, 4, sparse=True)
    return train(table, lambda x: table((x.abs() * 9).long()).sum(), torch.optim.SparseAdam(table.parameters()))


def channels_last():
    model = nn.Sequential(
        nn.Conv2d(3, 4, 3), nn.GroupNorm(2, 4), nn.ReLU6(), nn.MaxPool2d(2), nn.Upsample(scale_factor=2)
    )
    return train(model.to(memory_format=torch.channels_last), shape=(2, 3, 8, 8))


def per_example_gradients():
    model = train(mlp())
    loss = torch.func.grad(lambda weights, x: torch.func.functional_call(model, weights, x).sum())
    model[0].bias.data += torch.vmap(loss, (None, 0))(dict(model.named_parameters()), torch.randn(8, 4))["0.bias"][0]
    return model


def gradient_penalty():
    def loss(x):
        (slope,) = torch.autograd.grad(model(x.requires_grad_()).sum(), x, create_graph=True)
        return (slope.norm(dim=1) - 1).square().mean()

    return train(model := mlp(), loss)


def scripted():
    return train(torch.jit.script(mlp()))


def padded_encoder_in_evaluation():
    model = nn.TransformerEncoder(nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), 1)
    padding = torch.arange(5) >= torch.tensor([[5], [3]])
    train(model, lambda x: model(x, src_key_padding_mask=padding).square().mean(), shape=(2, 5, 4))
    with torch.no_grad():
        model.layers[0].norm1.bias += model.eval()(torch.randn(2, 5, 4), src_key_padding_mask=padding)[0, 0]
    return model


def packed_sequences():
    def loss(x):
        return model(nn.utils.rnn.pack_padded_sequence(x, [5, 3], batch_first=True))[0].data.square().mean()

    return train(model := nn.GRU(4, 4, 2, bidirectional=True), loss, shape=(2, 5, 4))


def parametrized_and_lazy():
    model = nn.Sequential(nn.LazyLinear(8), nn.utils.parametrizations.spectral_norm(nn.Linear(8, 1)))
    model(torch.randn(1, 4))
    return train(model)


def quasi_newton():
    model, x = mlp(), torch.randn(8, 4)
    optimizer = torch.optim.LBFGS(model.parameters(), max_iter=3, line_search_fn="strong_wolfe")

    def closure():
        optimizer.zero_grad()
        (loss := (model(x) - 1).square().mean()).backward()
        return loss

    for _ in range(2):
        optimizer.step(closure)
    return model


def copied_and_saved():
    model, file = train(mlp()), io.BytesIO()
    average = torch.optim.swa_utils.AveragedModel(copy.deepcopy(model))
    average.update_parameters(model)
    torch.save(average.module.state_dict(), file)
    with torch.device("meta"):
        loaded = mlp()
    loaded.load_state_dict(torch.load(io.BytesIO(file.getvalue())), assign=True)
    return train(loaded.double().float())


def swapped():
    model = train(mlp())
    torch.utils.swap_tensors(model[0].bias, nn.Parameter(torch.zeros(8)))
    return train(model)


def complex_numbers():
    model = nn.Linear(3, 3, dtype=torch.complex64)
    return train(model, lambda x: torch.fft.irfft(model(torch.fft.rfft(x))).square().mean())


def checkpointed():
    model = mlp()
    return train(model, lambda x: sum(checkpoint(model, x.requires_grad_(), use_reentrant=one).sum() for one in (0, 1)))


def results_given_as_out():
    model, buffer = mlp(), torch.empty(0)

    def loss(x):
        with torch.no_grad():
            torch.mm(x, model[0].weight.T, out=buffer)
            largest, _ = buffer.max(1)
        return (model(x)[:, 0] - largest.cumsum(0).sort().values).abs().mean()

    return train(model, loss)


def distributions():
    def loss(x):
        logits = model(x).masked_fill(torch.arange(3) == 2, -torch.inf)
        policy = torch.distributions.Categorical(logits=logits)
        return -policy.log_prob(policy.sample()).mean() - policy.entropy().mean() + logits.logsumexp(1).mean()

    return train(model := nn.Linear(4, 3), loss)


def compiled_with_a_break():
    model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 1))
    optimizer = torch.optim.Adam(model.parameters())

    @torch.compile(backend="aot_eager")
    def step(x):
        optimizer.zero_grad()
        model(x).square().mean().backward()
        optimizer.step()

    for _ in range(3):
        step(torch.randn(8, 4))
    return model


def exported():
    model = train(mlp())
    return train(torch.export.export(model, (torch.randn(8, 4),)).module())


def outcome(feature):
    torch.manual_seed(0)
    return torch.cat([one.detach().flatten().abs().float() for one in feature().state_dict().values()])


if __name__ == "__main__":
    for name in sys.argv[2:]:
        plain = outcome(globals()[name])
        with tfdbg.record(f"{sys.argv[1]}/{name}"):
            recorded = outcome(globals()[name])
        (run,) = tfdbg.open_logdir(f"{sys.argv[1]}/{name}").values()
        print(json.dumps([name, torch.equal(plain, recorded), run.diagnose().verdict]), flush=True)
