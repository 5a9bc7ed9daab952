name: Puterman's two-state MDP
source: Puterman, Markov Decision Processes, section 3.1, as in QuantEcon 0.11.4's DiscreteDP
gamma: 0.95
actions:
  0:
    a0: {reward: 5, to: {0: 0.5, 1: 0.5}}
    a1: {reward: 10, to: 1}
  1:
    a0: {reward: -1, to: 1}

claims:
  - {where: policy iteration, v: {0: -8.57142857, 1: -20.}, optimal: {0: a0}}
  - {where: value iteration, sweep: 162, v: {0: -8.5665053, 1: -19.99507673}}
