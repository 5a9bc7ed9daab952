name: Drunkard's walk
source: Grinstead and Snell, Introduction to Probability, Examples 11.13-11.15
states: [0, 1, 2, 3, 4]
terminal: [0, 4]
transitions:
  1: {0: 1/2, 2: 1/2}
  2: {1: 1/2, 3: 1/2}
  3: {2: 1/2, 4: 1/2}

claims:
  - visits:
      1: {1: 3/2, 2: 1, 3: 1/2}
      2: {1: 1, 2: 2, 3: 1}
      3: {1: 1/2, 2: 1, 3: 3/2}
    expected_steps: {1: 3, 2: 4, 3: 3}
    absorption:
      1: {0: 3/4, 4: 1/4}
      2: {0: 1/2, 4: 1/2}
      3: {0: 1/4, 4: 3/4}
