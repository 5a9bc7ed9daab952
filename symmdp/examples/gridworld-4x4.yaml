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
  - where: policy evaluation, k = 1
    policy: uniform
    sweep: 1
    v: |
       0.0  -1.0  -1.0  -1.0
      -1.0  -1.0  -1.0  -1.0
      -1.0  -1.0  -1.0  -1.0
      -1.0  -1.0  -1.0   0.0
  - where: policy evaluation, k = 2
    policy: uniform
    sweep: 2
    v: |
       0.0  -1.7  -2.0  -2.0
      -1.7  -2.0  -2.0  -2.0
      -2.0  -2.0  -2.0  -1.7
      -2.0  -2.0  -1.7   0.0
  - where: policy evaluation, k = 3
    policy: uniform
    sweep: 3
    v: |
       0.0  -2.4  -2.9  -3.0
      -2.4  -2.9  -3.0  -2.9
      -2.9  -3.0  -2.9  -2.4
      -3.0  -2.9  -2.4   0.0
  - where: policy evaluation, k = 10
    policy: uniform
    sweep: 10
    v: |
       0.0  -6.1  -8.4  -9.0
      -6.1  -7.7  -8.4  -8.4
      -8.4  -8.4  -7.7  -6.1
      -9.0  -8.4  -6.1   0.0
  - where: the limit of policy evaluation
    policy: uniform
    v: |
       0.0  -14.  -20.  -22.
      -14.  -18.  -20.  -20.
      -20.  -20.  -18.  -14.
      -22.  -20.  -14.   0.0
