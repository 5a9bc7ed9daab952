name: Random walk
source: Sutton and Barto, Reinforcement Learning, 2nd ed., Example 6.2
gamma: 1
start: C
terminal: [Lend, Rend]
transitions:
  A: {Lend: 1/2, B: 1/2}
  B: {A: 1/2, C: 1/2}
  C: {B: 1/2, D: 1/2}
  D: {C: 1/2, E: 1/2}
  E: [{to: D, p: 1/2}, {to: Rend, p: 1/2, reward: 1}]

claims:
  - v: {A: 1/6, B: 2/6, C: 3/6, D: 4/6, E: 5/6}
  - v: {C: 0.5}
