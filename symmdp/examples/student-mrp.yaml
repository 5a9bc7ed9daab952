name: Student MRP
source: David Silver, UCL Course on RL, Lecture 2 (2015), slide 11
start: C1
terminal: [Sleep]
transitions:
  C1: {C2: 0.5, FB: 0.5}
  C2: {C3: 0.8, Sleep: 0.2}
  C3: {Pass: 0.6, Pub: 0.4}
  Pass: Sleep
  Pub: {C1: 0.2, C2: 0.4, C3: 0.4}
  FB: {C1: 0.1, FB: 0.9}
rewards: {C1: -2, C2: -2, C3: -2, Pass: 10, Pub: 1, FB: -1}  # paid on leaving the state

# A sample. silver-lecture-2 holds every number of the lecture.
claims:
  - {where: slide 17, gamma: 0.9, v: {C1: -5.0, C2: 0.9, C3: 4.1, Pass: 10, Pub: 1.9, FB: -7.6}}
