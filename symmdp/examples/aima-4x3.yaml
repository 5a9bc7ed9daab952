name: Russell and Norvig's 4×3 world
source: "Russell and Norvig, Artificial Intelligence: A Modern Approach, 4th ed., Figures 17.1-17.3"
gamma: 1
parameters: {r: [-oo, 0]}
set: {r: -0.04}
grid:
  map: |
    . . . +
    . # . -
    S . . .
  exits: {+: 1, "-": -1}  # paid on entering, in place of the step reward
  step: r
  slip: 0.1               # to each side
  names: xy               # (1,1) is the bottom left

claims:
  - where: Figure 17.3, as quoted by others
    v: |
      0.8516  0.9078  0.9578  +
      0.8016  #       0.7003  -
      0.7453  0.6953  0.6514  0.4279
