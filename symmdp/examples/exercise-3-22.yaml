name: Left or right
source: Sutton and Barto, Reinforcement Learning, 2nd ed., Exercise 3.22
gamma: 0.9
start: top
actions:
  top:
    left: {reward: 1, to: L}
    right: R
  L: {back: top}
  R: {back: {reward: 2, to: top}}

claims:
  - {where: answers (the book prints none), gamma: 0, optimal: {top: [left]}}
  - {where: answers (the book prints none), gamma: 0.9, optimal: {top: [right]}}
  - {where: answers (the book prints none), gamma: 0.5, optimal: {top: [left, right]}}
  - {where: answers (the book prints none), breakpoints: [1/2]}
