"""Any app as an environment for reinforcement learning, in the manner of Gymnasium or of PettingZoo."""

from rabble.lab.extras import require

require("gymnasium", "An environment")
require("pettingzoo", "An environment")

from rabble.lab.environments.episode import Episode, Step  # noqa: E402
from rabble.lab.environments.gym_env import GymEnv  # noqa: E402
from rabble.lab.environments.parallel_env import ParallelEnv  # noqa: E402
from rabble.lab.environments.task import Task  # noqa: E402

__all__ = ["Episode", "GymEnv", "ParallelEnv", "Step", "Task"]
