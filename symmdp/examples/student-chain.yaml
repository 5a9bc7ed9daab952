name: Student chain
source: David Silver, UCL Course on RL, Lecture 2 (2015), slides 7-9
start: C1
terminal: [Sleep]
transitions:
  C1: {C2: 0.5, FB: 0.5}
  C2: {C3: 0.8, Sleep: 0.2}
  C3: {Pass: 0.6, Pub: 0.4}
  Pass: Sleep
  Pub: {C1: 0.2, C2: 0.4, C3: 0.4}
  FB: {C1: 0.1, FB: 0.9}

# A sample. silver-lecture-2 holds every number of the lecture.
claims:
  - {where: slide 8, episode: [C1, C2, C3, Pass, Sleep]}
  - {where: slide 9, p: {Pub: {C1: 0.2, C2: 0.4, C3: 0.4}}}
