"""The analyses of an investigation, as they are gathered."""

from dataclasses import dataclass, field

from wellworn.environments.first_adoptions import WHOLE_LOG
from wellworn.experiments.fitting.replay.replay_result import Replay
from wellworn.experiments.fitting.spread.backtest import Backtest
from wellworn.experiments.fitting.spread.fit import SpreadFit
from wellworn.experiments.fitting.spread.forecast import Forecast
from wellworn.experiments.phrases import story_name
from wellworn.experiments.routes.found import FoundRoutes
from wellworn.experiments.stories.all_stories import TracedStories
from wellworn.experiments.stories.coordination.found import Coordination
from wellworn.experiments.stories.investigation_choices import StoryChoice
from wellworn.experiments.stories.policies_result import PolicyComparison
from wellworn.experiments.stories.ranked import RankedAccounts
from wellworn.experiments.stories.traced import Trace
from wellworn.experiments.story_log import StoryLog


@dataclass(repr=False, eq=False)
class Parts:
    """Every log supports the first three analyses. ``missing`` says why another is None."""

    log: StoryLog
    choice: StoryChoice
    stories: TracedStories = field(init=False)
    trace: Trace = field(init=False)
    accounts: RankedAccounts = field(init=False)
    routes: FoundRoutes | None = None
    coordination: Coordination | None = None
    fit: SpreadFit | None = None
    forecast: Forecast | None = None
    backtest: Backtest | None = None
    replay: Replay | None = None
    policies: PolicyComparison | None = None
    missing: dict[str, str] = field(default_factory=dict)

    @property
    def name(self) -> str:
        """The story that is followed, fit for the middle of a sentence."""
        if self.choice.story == WHOLE_LOG:
            return "the story"
        return story_name(self.choice.story, self.log.adoptions.noun)

    @property
    def is_one_story(self) -> bool:
        """Whether the log has no other."""
        return len(self.log.adoptions.names) == 1

    @property
    def story_first(self) -> bool:
        """Whether the answers are about the story, and not the whole log."""
        return self.choice.is_asked or self.is_one_story
