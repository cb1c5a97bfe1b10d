"""Healthy loops, of the kinds that a tape could get wrong. Each runs plainly, then guarded, and is then replayed from
its snapshot. A line of JSON tells whether all three gave the same bits."""

import copy
import gc
import json
import random
import runpy
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from tensorboard_plugin_tfdbg.recorder.guard.step_guard import Settings
from tensorboard_plugin_tfdbg.recorder.pytorch.guard import interception
from tensorboard_plugin_tfdbg.recorder.pytorch.guard.loop import Loop

FEATURES = runpy.run_path(str(Path(__file__).with_name("features.py")))
mlp, train = FEATURES["mlp"], FEATURES["train"]


def accumulated_with_a_schedule():
    model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 1))
    optimizer, x = torch.optim.AdamW(model.parameters(), fused=True), torch.empty(8, 4)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.1, total_steps=5)
    for batch in range(8):
        (nn.functional.dropout(model(x.normal_())).square().mean() / 2).backward()
        if batch % 2:
            nn.utils.clip_grad_norm_(model.parameters(), 0.1)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
        if batch == 3:
            with torch.no_grad():
                model.eval()(x).abs().mean().item()
            model.train()
    return model.eval()


def scaled():
    model, scaler = mlp(), torch.amp.GradScaler("cpu", init_scale=2.0**19, growth_interval=2)
    optimizer = torch.optim.Adam(model.parameters())
    for _ in range(9):
        with torch.autocast("cpu", torch.float16):
            loss = (model(torch.randn(8, 4)) - model(torch.randn(8, 4)) - 1).float().square().mean()
        optimizer.zero_grad()
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_value_(model.parameters(), 0.5)
        scaler.step(optimizer)
        scaler.update()
    return model


def adversarial():
    both = generator, critic = nn.Sequential(nn.Linear(2, 4), mlp())
    of_generator, of_critic = (torch.optim.Adam(one.parameters()) for one in both)
    for _ in range(3):
        fake = generator(torch.randn(8, 2))
        critic.zero_grad()
        critic(torch.randn(8, 4)).mean().neg().backward()
        critic(fake.detach()).mean().backward()
        of_critic.step()
        for weight in critic.parameters():
            weight.data.clamp_(-0.3, 0.3)
        critic.requires_grad_(False)
        generator.zero_grad()
        critic(fake).mean().neg().backward()
        of_generator.step()
        critic.requires_grad_(True)
    return both


def two_optimizers_for_one_loss():
    model = mlp()
    optimizers = [torch.optim.SGD(model[place].parameters(), 0.1, 0.9) for place in (0, 2)]
    for _ in range(3):
        model(torch.randn(8, 4)).square().mean().backward()
        for optimizer in optimizers:
            optimizer.step()
            optimizer.zero_grad()
    return model


def by_hand():
    weight, bias = torch.randn(4, 1, requires_grad=True), torch.zeros(1, requires_grad=True)
    for _ in range(4):
        (torch.randn(8, 4) @ weight + bias - 1).square().mean().backward()
        with torch.no_grad():
            weight -= 0.1 * weight.grad
            weight.grad.zero_()
        bias.data -= 0.1 * bias.grad
        bias.grad = None
    return {"weight": weight, "bias": bias}


def gradients_never_zeroed():
    model = mlp()
    optimizer = torch.optim.SGD(model.parameters(), 0.01)
    for _ in range(5):
        model(torch.randn(8, 4)).square().mean().backward()
        optimizer.step()
    return model


def target_network():
    both = model, target = nn.Sequential(own := mlp(), copy.deepcopy(own))
    optimizer = torch.optim.RMSprop(model.parameters())
    for step in range(5):
        if step == 2:
            target.load_state_dict(model.state_dict())
        with torch.no_grad():
            for slow, fast in zip(target.parameters(), model.parameters(), strict=True):
                slow.lerp_(fast, 0.1)
            values = torch.zeros(8, 1)
            values[::2] = target(torch.randn(4, 4))
        nn.functional.huber_loss(model(torch.randn(8, 4)), values + 1).backward()
        optimizer.step()
        optimizer.zero_grad()
    return both


def stashed_losses():
    class Noisy(nn.Linear):
        def forward(self, x):
            hidden = super().forward(x)
            self.penalty = hidden.square().mean()
            return torch.distributions.Normal(hidden * random.random(), 1 + np.random.rand())

    model, seen = nn.Sequential(nn.Linear(4, 4), Noisy(4, 2)), {}
    model[0].register_forward_hook(lambda module, x, y: seen.update(y=y))
    return train(model, lambda x: model(x).rsample().square().mean() + model[1].penalty + seen["y"].abs().mean())


def written_through_views():
    def loss(x):
        outputs, hidden = torch.zeros(3, 8, 4), torch.zeros(8, 4)
        for place in range(3):
            outputs[place] = hidden = model(x, hidden)
        first = outputs[0]
        outputs.view(-1)[::3] *= 2
        total = 0
        total += first.square().mean()
        total += outputs.relu().mean()
        return total

    return train(model := nn.GRUCell(4, 4), loss)


def custom_function():
    class Reverse(torch.autograd.Function):
        forward = staticmethod(lambda context, x: x.tanh())
        backward = staticmethod(lambda context, gradient: -gradient)

    return train(
        model := mlp(), lambda x: Reverse.apply(model(x)).sum() * float(np.cos(model(x).detach().numpy()).sum())
    )


def carried_state():
    model, hidden = nn.GRU(4, 4), torch.zeros(1, 2, 4)

    def loss(x):
        nonlocal hidden
        outputs, hidden = model(x, hidden.detach())
        return outputs.square().mean()

    return train(model, loss, shape=(3, 2, 4))


def plain_tensor_in_an_optimizer():
    weight = torch.randn(4, requires_grad=True)
    return train({"weight": weight}, lambda x: (x @ weight).square().mean(), torch.optim.Adam([weight]))


def adversarial_examples():
    def loss(x):
        change = torch.zeros_like(x, requires_grad=True)
        for _ in range(2):
            (slope,) = torch.autograd.grad(model(x + change).sum(), change)
            change.data += 0.1 * slope.sign()
        return model(x + change.detach()).square().mean()

    return train(model := mlp(), loss)


def traced():
    class Scaled(nn.Linear):
        def forward(self, x):
            return torch.exp(x * self.bias).sum(1) / 2

    model = train(torch.fx.symbolic_trace(nn.Sequential(nn.Linear(4, 4), Scaled(4, 4))))
    return train(torch.jit.trace(model, torch.ones(8, 4)))


def rebound_buffer():
    class Centred(nn.Linear):
        def forward(self, x):
            self.centre = 0.9 * self.centre + 0.1 * x.mean(0)
            return super().forward(x - self.centre)

    (model := Centred(4, 1)).register_buffer("centre", torch.zeros(4))
    return train(model)


def compiled_model():
    model = nn.Sequential(nn.Linear(4, 8), nn.BatchNorm1d(8), nn.Dropout(), nn.Linear(8, 1))
    graphs = []

    def backend(graph, inputs):
        graphs.append(graph)
        return graph.forward

    class Outer(nn.Module):
        def forward(self, x):
            return self.inner(x) + 1

    (outer := Outer()).inner = model
    train(torch.compile(outer, backend=backend, fullgraph=True))
    assert len(graphs) == 1
    return model


def bits(trained):
    tensors = trained if isinstance(trained, dict) else trained.state_dict()
    return [one.detach().numpy().tobytes() for one in tensors.values()]


def seeded(loop):
    torch.manual_seed(0), random.seed(0), np.random.seed(0)
    return loop()


def replay(loop):
    guard = loop.training.guard
    guard._adapter.state.assign(guard.journal.segments[0].snapshot)
    steps = [step for segment in guard.journal.segments for step in segment.steps if step.checked]
    for step in steps:
        guard._adapter.state.assign(step.changes)
        guard._adapter.run_again(step)
    return sum(step.count for step in steps)


if __name__ == "__main__":
    loops = {name: FEATURES.get(name) or globals()[name] for name in sys.argv[2:]}
    plain = {name: bits(seeded(one)) for name, one in loops.items()}
    interception.install()
    for name, one in loops.items():
        torch.compiler.reset()
        gc.collect()  # Of earlier optimizers.
        with interception.following(
            loop := Loop(f"{sys.argv[1]}/{name}", Settings(snapshot_every=3), print), at_top=True
        ):
            trained = seeded(one)
            if name == "by_hand":
                trained["bias"] * 2  # The next forward pass ends its step.
        guarded, steps = bits(trained), loop.training.steps and replay(loop)
        print(json.dumps([name, plain[name] == guarded, guarded == bits(trained), steps]), flush=True)
        del loop, trained
