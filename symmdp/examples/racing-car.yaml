name: Racing car
source: Berkeley CS188 online textbook, sections 4.3-4.4
gamma: 0.8
start: cool
terminal: [overheated]
actions:
  cool:
    slow: {reward: 1, to: cool}
    fast: {reward: 2, to: {cool: 0.5, warm: 0.5}}
  warm:
    slow: {reward: 1, to: {cool: 0.5, warm: 0.5}}
    fast: {reward: -10, to: overheated}
policies:
  slow: {cool: slow, warm: slow}

claims:
  - {where: value iteration, sweep: 1, v: {cool: 2, warm: 1, overheated: 0}}
  - {where: value iteration, sweep: 2, v: {cool: 3.2, warm: 2.2, overheated: 0}}
  - where: policy iteration
    policy: slow
    v: {cool: 5, warm: 5, overheated: 0}
    q: {cool: {slow: 5, fast: 6}, warm: {slow: 5, fast: -10}}
  - {where: policy iteration, optimal: {cool: fast, warm: slow}}
