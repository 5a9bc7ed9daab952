name: "Silver's Lecture 2: every number on the slides"
source: David Silver, UCL Course on RL, Lecture 2 (2015), Markov Decision Processes
claims:
  - where: slide 8
    model: student-chain
    episode: &first [C1, C2, C3, Pass, Sleep]
  - where: slide 8
    model: student-chain
    episode: &second [C1, FB, FB, C1, C2, Sleep]
  - where: slide 8
    model: student-chain
    episode: &third [C1, C2, C3, Pub, C2, C3, Pass, Sleep]
  - where: slide 8
    model: student-chain
    episode: &fourth [C1, FB, FB, C1, C2, C3, Pub, C1, FB, FB, FB, C1, C2, C3, Pub, C2, Sleep]
  - where: slide 9
    model: student-chain
    p:
      C1: {C2: 0.5, FB: 0.5}
      C2: {C3: 0.8, Sleep: 0.2}
      C3: {Pass: 0.6, Pub: 0.4}
      Pass: {Sleep: 1.0}
      Pub: {C1: 0.2, C2: 0.4, C3: 0.4}
      FB: {C1: 0.1, FB: 0.9}
      Sleep: {Sleep: 1}

  - {where: slide 15, model: student-mrp, gamma: 1/2, episode: *first, return: -2.25}
  - {where: slide 15, model: student-mrp, gamma: 1/2, episode: *second, return: -3.125}
  - {where: slide 15, model: student-mrp, gamma: 1/2, episode: *third, return: -3.41}
  - {where: slide 15, model: student-mrp, gamma: 1/2, episode: *fourth, return: -3.20}
  - where: slide 16
    model: student-mrp
    gamma: 0
    v: {C1: -2, C2: -2, C3: -2, Pass: 10, Pub: +1, FB: -1, Sleep: 0}
  - where: slide 17
    model: student-mrp
    gamma: 0.9
    v: {C1: -5.0, C2: 0.9, C3: 4.1, Pass: 10, Pub: 1.9, FB: -7.6, Sleep: 0}
  - where: slide 18
    model: student-mrp
    gamma: 1
    v: {C1: -13, C2: 1.5, C3: 4.3, Pass: 10, Pub: +0.8, FB: -23, Sleep: 0}
  - where: slide 21
    equation: 4.3 = -2 + 0.6*10 + 0.4*0.8

  - where: slide 29
    model: student-mdp
    policy: uniform
    v: {FB: -2.3, C1: -1.3, C2: 2.7, C3: 7.4, Sleep: 0}
  - where: slide 35
    equation: 7.4 = 0.5 * (1 + 0.2 * -1.3 + 0.4 * 2.7 + 0.4 * 7.4) + 0.5 * 10
  - where: slide 38
    model: student-mdp
    v: {FB: 6, C1: 6, C2: 8, C3: 10, Sleep: 0}
  - where: slides 39 and 42
    model: student-mdp
    q:
      FB: {Facebook: 5, Quit: 6}
      C1: {Facebook: 5, Study: 6}
      C2: {Sleep: 0, Study: 8}
      C3: {Study: 10}
  - where: slides 39 and 42
    model: student-mdp
    q: {C3: {Pub: 8.4}}
    erratum: true
  - where: slide 42
    model: student-mdp
    optimal: {FB: Quit, C1: Study, C2: Study, C3: Study}
  - where: slide 47
    equation: 6 = max {-2 + 8, -1 + 6}
