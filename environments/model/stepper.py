"""One run of a cascade on the stepping kernel: its arrays, and what the kernel stops for."""

import numpy as np

from wellworn.agents.engine.plan import NEVER, Plan, dealt_seeds
from wellworn.agents.engine.stepping import state, steps
from wellworn.agents.engine.stepping.hits import HITS_ROOM
from wellworn.agents.engine.tally import GRID
from wellworn.environments.errors import MAX_MODEL_STEPS, InputError
from wellworn.environments.model import link_lists
from wellworn.environments.model.due_acts import DueActs
from wellworn.environments.model.history import History
from wellworn.environments.model.society import Society
from wellworn.environments.settings.cascade import Cascade

OPEN_ENDED_STEPS = 10_000  # after which a run that need never end, and has no horizon, is refused
WORK_A_CALL = 20_000_000  # users and arcs, times steps: little enough for Ctrl-C to act soon
REFUSAL = f"every offer has been refused in {steps.PATIENCE:,} steps since the last adoption"
# The arrays by user that are written before they are read; and the others, by their first value.
SCRATCH = """since offer_arcs offer_senders offered order steps first_senders soonest top_chances
hit_rates no_hits outside_left outside_since"""
FIRST = {
    0: "spells cursors keys base sampled",
    -1: "offers first_memes drawn_for",
    NEVER: "corrected_at",
}


class Stepper:
    """Steps the users of ``society`` through a cascade. ``plan`` is its plan with no intervention.

    Attributes:
        acts: The interventions.
        gave_up: Whether it has no horizon, and stopped because every offer kept being refused.
    """

    def __init__(self, society: Society, cascade: Cascade, plan: Plan) -> None:
        self.society, self.run, self.cascade, self.plan = society, society.run, cascade, plan
        self.acts, self.horizon, self.gave_up = DueActs(society, cascade, plan), plan.horizon, False
        run, hooks = self.run, society.traits.hooks
        asking = state.IF_HEARD if society.traits.needs_coin else state.ALWAYS
        run.update(
            asking=asking * ("accepts" in hooks),
            stepping="step" in hooks,
            spreading=1 + cascade.takes_new_links,
            endless=cascade.steps is None,
            switching=bool(cascade.switching),
            immunity=np.inf if cascade.immunity is None else cascade.immunity,
            has_shares=plan.shares.size > 0,
            is_core=society.network.is_core,
        )
        for name in (
            "attempts",
            "exposures",
            "fade",
            "memes",
            "background",
            "recovery",
            "chance",
            "chances",
            "shares",
        ):
            setattr(run, name, getattr(plan, name))
        n, n_arcs = run.n_users, run.n_arcs
        run.reserve(**dict.fromkeys(SCRATCH.split(), n), due_users=2 * n, hits=HITS_ROOM)
        run.reserve(due=n_arcs + state.WINDOW, asks=state.ASK * (n_arcs + 1), fired=2 * n_arcs + 1)

    def start(self, number: int) -> None:
        """Take step 0 of run ``number``, for which the society's fields must stand ready."""
        run, n, society = self.run, self.run.n_users, self.society
        run.clear_variables()
        link_lists.share_links(run, society.network)
        for cells in (run.cells, run.drafts):
            cells[state.STATE], cells[state.ADOPTED_AT] = state.SUSCEPTIBLE, -1
        for value, names in FIRST.items():
            for name in names.split():
                run.fill(name, value, n)
        run.fill("wake", NEVER, n + state.WINDOW)
        run.fill("timers", NEVER, n + state.WINDOW)
        run.fill("deadlines", self.horizon + 1, n)
        run.fill("heard", 0, (run.n_arcs + 2 * n) * (run.exposures > 1))
        run.fill("held", 0, len(GRID) * run.memes)
        run.stage, run.forgetting, self.gave_up = steps.ASKED, self.cascade.readopts, False
        self.acts.start(number)
        society.request(steps.START)
        society.set_up()
        society.request(steps.OFFER, values=dealt_seeds(self.plan, run.run_key))
        self.acts.carry_out(0)
        self.advance(0)

    def advance(self, until: int) -> None:
        """Go on to the end of step ``until``."""
        self._go(until := min(until, self.horizon))
        self._skip_to(until)

    def finish(self) -> int:
        """Go on to the end of the run, and return its last step."""
        self._go(self.horizon)
        if self.gave_up:
            raise InputError(f"{REFUSAL}. Set steps")
        if self.run.stepping and not self.run.endless:
            self._skip_to(self.horizon)
        return self.run.now

    def _skip_to(self, step: int) -> None:
        if self.run.now < step:
            self.run.update(now=step, new_holders=0)

    def _go(self, until: int) -> None:
        """Step as far as ``until``, or until nothing more can happen."""
        run, society, acts = self.run, self.society, self.acts
        if run.now < until:
            self._prepare_hooks()
        most_steps = WORK_A_CALL // (run.n_users + run.n_arcs) + 1
        while run.now < until or run.stage != steps.BETWEEN:
            if run.stage == steps.BETWEEN:
                acts.watch()  # for adoptions that were made by hand
                acts.carry_out(run.now + 1)
            stop = min(until, acts.next_step - 1)
            status = society.request(steps.ADVANCE, stop, most_steps)
            if run.stage == steps.BETWEEN:
                acts.watch()
            if status == steps.NO_ROOM:
                self.make_room()
            elif status == steps.TURNS:
                self._take_over()
            elif status == steps.OVER and acts.next_step < NEVER:
                self._skip_to(min(until, acts.next_step - 1))
            elif status != steps.PAUSED:
                self.gave_up = status == steps.REFUSED
                break
            elif until > run.now + 1:
                self.check_length()
        if society.roster and society.obstacle is None and run.pool_room:
            society.roster.forget_lists()
        society.show()

    def _prepare_hooks(self) -> None:
        run, society = self.run, self.society
        accepts, step = (
            run.asking and society.entry("accepts"),
            run.stepping and society.entry("step"),
        )
        run.accepts_hook, run.step_hook = (
            each.address if each and not society.obstacle else 0 for each in (accepts, step)
        )
        if run.stepping and run.now == 0:
            run.settles = society.can_settle()

    def _take_over(self) -> None:
        run = self.run
        asking = run.stage == steps.ASKING
        if self.society.take_over("accepts" if asking else "step"):
            run.update(stage=run.stage + 1, still=run.still and (asking or not run.drew))
            run.update(accepts_hook=0, step_hook=0)

    def make_room(self) -> None:
        """Enlarge whatever the kernel has stopped for."""
        if self.run.mail_done < self.run.n_mail:
            self.acts.price_new_links()
            link_lists.grow_links(self.run)
        else:
            link_lists.make_room_to_filter(self.run)

    def check_length(self) -> None:
        """Refuse to go on with a run that shows no sign of ending."""
        run = self.run
        open_ended = run.endless and (run.stepping or run.forgetting)
        if run.taken >= (OPEN_ENDED_STEPS if open_ended else MAX_MODEL_STEPS):
            fix = "Set steps" if run.endless else "Set fewer steps"
            raise InputError(f"this run is still going after {run.taken:,} steps. {fix}")

    @property
    def is_over(self) -> bool:
        """Whether nothing more can happen. Users who take steps do so up to any horizon."""
        run = self.run
        if run.now >= self.horizon or self.gave_up:
            return True
        may_end = self.acts.next_step == NEVER and (run.endless or not run.stepping)
        return may_end and bool(self.society.request(steps.IS_OVER))

    def counts(self, step: int) -> list[int]:
        """Holders; those in the core; the new; the corrected; reach; the immune; then by meme."""
        run = self.run
        new = run.new_holders * (step == run.now)
        by_meme = self.by_meme()[:, 1].tolist() if run.memes > 1 else []
        return [run.holders, run.core_holders, new, run.corrected, run.count, run.immune, *by_meme]

    def by_meme(self) -> np.ndarray:
        """For each meme, how many adopted it first, and how many hold it."""
        run, memes = self.run, self.run.memes
        if memes == 1:
            return np.array([[run.count, run.holders]])
        rows = (run.first_memes, run.cells[state.STATE])
        return np.column_stack([np.bincount(row[row >= 0], None, memes)[:memes] for row in rows])

    def sending(self) -> np.ndarray:
        """By user, whether they tried a link in this step."""
        sending = np.zeros(self.run.n_users, bool)
        steps.mark_senders(self.run.address, sending)
        return sending

    def history(self) -> History:
        """Each user's first adoption so far."""
        run = self.run
        return History(
            self.society.network,
            adopters=run.order[: run.count].copy(),
            steps=run.steps[: run.count].copy(),
            corrected_at=run.corrected_at.copy(),
            senders=np.where(run.first_memes >= 0, run.first_senders, -1),
        )
