"""The agent of ``wellworn demo``. Change the class, and run this file with Python."""

from pathlib import Path

import wellworn as ww


class Reader(ww.User):
    doubt: float = 0.3  # a field: each user has their own

    def accepts(self, sender: ww.User) -> bool:
        """Believe a rumour that gets through, unless in doubt."""
        return super().accepts(sender) and self.random.random() > self.doubt

    def step(self) -> None:
        """Sooner or later drop it. They may take it up again."""
        if self.adopted and self.random.random() < 0.1:
            self.forget()


RUMOUR = ww.Cascade(n_seeds=10, probability=0.1, steps=100)
SCENARIOS = {"ban the top 4 accounts": ww.BlockUsers("degree", count=4)}

if __name__ == "__main__":
    network = ww.read_network(Path(__file__).with_name("network.csv"))
    print(ww.compare(network, RUMOUR, SCENARIOS, runs=500, user_class=Reader, rng=1))
