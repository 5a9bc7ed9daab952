name: Gambler's problem
source: Sutton and Barto, Reinforcement Learning, 2nd ed., Example 4.3 and Exercise 4.8
model: gambler  # built by a function of the capital, with the chance of heads p set to 0.4

claims:
  - {where: staking everything at 50, optimal: {50: 50}}
  - {where: the best policy is not unique, optimal: {51: [1, 49]}}
  - {where: values (the book only plots them), v: {25: 0.16, 50: 0.4, 75: 0.64}}
