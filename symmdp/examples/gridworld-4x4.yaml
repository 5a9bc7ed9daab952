name: Small gridworld
source: David Silver, UCL Course on RL, Lecture 3 (2015), slides 9-11, after Sutton and Barto
gamma: 1
grid:
  map: |
    T . . .
    . . . .
    . . . .
    . . . T
  exits: [T]
  step: -1
  moves: compass

claims:
  - where: the limit of policy evaluation
    policy: uniform
    v: |
       0.0  -14.  -20.  -22.
      -14.  -18.  -20.  -20.
      -20.  -20.  -18.  -14.
      -22.  -20.  -14.   0.0
