name: Mars rover
source: Stanford CS234, lecture 2, slide 23; lecture notes 2, Exercises 3.17 and 3.20
gamma: 1/2
actions:
  s1: {left: s1, right: s2}
  s2: {left: s1, right: s3}
  s3: {left: s2, right: s4}
  s4: {left: s3, right: s5}
  s5: {left: s4, right: s6}
  s6: {left: s5, right: s7}
  s7: {left: s6, right: s7}
rewards: {s1: 1, s7: 10}
policies:
  left: {s1: left, s2: left, s3: left, s4: left, s5: left, s6: left, s7: left}
  right: {s1: right, s2: right, s3: right, s4: right, s5: right, s6: right, s7: right}

claims:
  - where: always left
    gamma: 0
    policy: left
    v: {s1: 1, s2: 0, s3: 0, s4: 0, s5: 0, s6: 0, s7: 10}
  - {where: right is best for every γ < 1, for: gamma < 1, optimal: right, erratum: true}
  - where: every policy collects infinite reward
    gamma: 1
    policy: {s1: right, s2: right, s3: right, s4: left, s5: left, s6: left, s7: left}
    v: {s3: oo}
    erratum: true
    note: This policy shuttles between s3 and s4, and is paid nothing.
