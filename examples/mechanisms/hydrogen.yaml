description: Built by firedamp for H2 at 1000 to 2000 K, 1 to 50 bar and phi 0.5 to 2. The ignition delays converged in 5 rounds. The last changed a delay by at most 0.0%.
generator: YamlWriter
cantera-version: 3.2.0
git-commit: 4a8358e
units: {length: cm, quantity: mol, activation-energy: cal/mol}
date: Sat Jan  9 06:26:13 2027
phases:
  - name: gas
    thermo: ideal-gas
    elements: [H, O, N, Ar]
    species: [H2, O2, O, H, OH, HO2, H2O, H2O2, N2, Ar]
    kinetics: bulk
    transport: mixture-averaged
    state:
      T: 1000.0
      density: 2.515091365068e-07
      Y: {H2: 0.02852238752757, N2: 0.7451236055014, O2: 0.2263540069710}
species:
  - name: H2
    composition: {H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.37694204, 7.73916922e-03, -1.88735073e-05, 1.95517114e-08,
        -7.17095663e-12, -921.173081, 0.547184736]
        - [2.90207649, 8.68992581e-04, -1.6586443e-07, 1.90851899e-11,
        -9.31121789e-16, -797.948726, -0.84559132]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 2.92
      well-depth: 38.0
      polarizability: 0.79
      rotational-relaxation: 280.0
    smiles: "[H][H]"
  - name: O2
    composition: {O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.78498258, -3.02002233e-03, 9.92029171e-06, -9.77840434e-09,
        3.28877702e-12, -1064.13589, 3.64780709]
        - [3.65980488, 6.59877372e-04, -1.44158172e-07, 2.14656037e-11,
        -1.36503784e-15, -1216.03048, 3.42074148]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.458
      well-depth: 107.4
      polarizability: 1.6
      rotational-relaxation: 3.8
    smiles: O=O
  - name: O
    composition: {O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.15906526, -3.21509999e-03, 6.49255543e-06, -5.98755115e-09,
        2.06876117e-12, 2.91298453e+04, 2.09078344]
        - [2.55160087, -3.83085457e-05, 8.43197478e-10, 4.01267136e-12,
        -4.17476574e-16, 2.92287628e+04, 4.87617014]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 2.75
      well-depth: 80.0
    smiles: "[O]"
  - name: H
    composition: {H: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.49975925, 6.73824499e-07, 1.11807261e-09, -3.70192126e-12,
        2.14233822e-15, 2.54737665e+04, -0.445574009]
        - [2.49985211, 2.34582548e-07, -1.16171641e-10, 2.25708298e-14,
        -1.52992005e-18, 2.54738024e+04, -0.445864645]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 2.05
      well-depth: 145.0
    smiles: "[H]"
  - name: OH
    composition: {H: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.97585165, -2.28555291e-03, 4.33442882e-06, -3.5992664e-09,
        1.2670693e-12, 3393.41137, -0.0355397262]
        - [2.84581721, 1.09723818e-03, -2.89121101e-07, 4.0909991e-11,
        -2.31382258e-15, 3717.0661, 5.80339915]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 2.75
      well-depth: 80.0
    smiles: "[OH]"
  - name: HO2
    composition: {H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.2625125, -4.45642032e-03, 2.05164934e-05, -2.35794011e-08,
        9.05614257e-12, 262.442356, 3.88223684]
        - [4.1056401, 2.04046836e-03, -3.65877562e-07, 1.85973044e-11,
        4.98818315e-16, 43.2898769, 3.30808126]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.458
      well-depth: 107.4
      rotational-relaxation: 1.0
    smiles: O[O]
  - name: H2O
    composition: {H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.20147551, -2.05583546e-03, 6.56547207e-06, -5.5290696e-09,
        1.78282605e-12, -3.02950066e+04, -0.860610906]
        - [2.73117512, 2.95136995e-03, -8.35359785e-07, 1.26088593e-10,
        -8.40531676e-15, -2.99169082e+04, 6.55183]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 2.605
      well-depth: 572.4
      dipole: 1.844
      rotational-relaxation: 4.0
    smiles: O
  - name: H2O2
    composition: {H: 2.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.2385416, -2.49610911e-04, 1.59857901e-05, -2.06919945e-08,
        8.2976632e-12, -1.76486003e+04, 3.58850097]
        - [4.5401748, 4.15970971e-03, -1.30876777e-06, 2.00823615e-10,
        -1.15509243e-14, -1.79514029e+04, 0.855881745]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.458
      well-depth: 107.4
      rotational-relaxation: 3.8
    smiles: OO
  - name: N2
    composition: {N: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.53603521, -1.58270944e-04, -4.26984251e-07, 2.3754259e-09,
        -1.39708206e-12, -1047.49645, 2.94603724]
        - [2.9380297, 1.4183803e-03, -5.03281045e-07, 8.07555464e-11,
        -4.76064275e-15, -917.18099, 5.95521985]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.621
      well-depth: 97.53
      polarizability: 1.76
      rotational-relaxation: 4.0
    smiles: N#N
  - name: Ar
    composition: {Ar: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.49988611, 2.1303796e-07, 8.97320772e-10, -2.31395752e-12,
        1.30201393e-15, -745.354481, 4.38024367]
        - [2.49989176, 1.56134837e-07, -7.76108557e-11, 1.52928085e-14,
        -1.05304493e-18, -745.328403, 4.38029835]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 3.33
      well-depth: 136.5
    smiles: "[Ar]"
reactions:
  - equation: H + HO2 <=> H2 + O2
    rate-constant: {A: 1.795860944241e+08, b: 1.628178980835, Ea: -795.7115512368}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: 2 H (+M) <=> H2 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.083330530411e+15, b: -0.1710630834029, Ea: 112.3768568461}
    high-P-rate-constant: {A: 2.177357894261e+13, b: 0.2604756312388, Ea: -82.487006727}
    Troe: {A: 0.4816829524526, T3: 3901.559428421, T1: 3888.163362634,
    T2: 1630.223592909}
    efficiencies: {Ar: 0.732, H2: 1.02, H2O: 3.22, N2: 1.0, O2: 0.954}
    note: Computed by phase-space theory + weak collisions at level model, within a factor of 2.5.
  - equation: O + OH <=> H + O2
    rate-constant: {A: 2.747753788327e+14, b: -0.4778577169454, Ea: -91.71270228138}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: H + OH <=> H2 + O
    rate-constant: {A: 8.227142052344e+06, b: 1.999432394688, Ea: 6143.692181061}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: HO2 + O <=> O2 + OH
    rate-constant: {A: 2.952074798375e+10, b: 0.86, Ea: 3.541015075735e-11}
    note: Computed by trajectories at level model, within a factor of 2.
  - equation: H + HO2 <=> 2 OH
    rate-constant: {A: 1.186582024331e+14, b: -0.2, Ea: 1.172340738859e-10}
    note: Computed by trajectories at level model, within a factor of 2.1.
  - equation: O + OH (+M) <=> HO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 2.355546816229e+27, b: -3.415015606932, Ea: 1.000669580150e+04}
    high-P-rate-constant: {A: 5.367329779077e+21, b: -2.222066194338, Ea: 1.015700049532e+04}
    Troe: {A: 0.3304577284781, T3: 425.9758854077, T1: 1.320952236496e+04,
    T2: 2470.610260319}
    efficiencies: {Ar: 0.69, H2: 2.14, H2O: 16.4, N2: 1.0, O2: 0.928}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: H + O (+M) <=> OH (+M)
    type: falloff
    low-P-rate-constant: {A: 5.701109193223e+14, b: -0.1051714199508, Ea: -108.8366029571}
    high-P-rate-constant: {A: 4.150721207562e+13, b: 0.2348073641571, Ea: -112.7500952915}
    Troe: {A: 0.8128422304246, T3: 3052.312840174, T1: 3054.314321159,
    T2: 1339.062271654}
    efficiencies: {Ar: 0.695, H2: 1.79, H2O: 7.94, N2: 1.0, O2: 0.934}
    note: Computed by phase-space theory + weak collisions at level model, within a factor of 2.5.
  - equation: H + O2 (+M) <=> HO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 3.682181387545e+20, b: -1.601670962904, Ea: 1721.248152163}
    high-P-rate-constant: {A: 1.878779704639e+08, b: 1.566238945053, Ea: -2205.868327768}
    Troe: {A: 0.4091209660410, T3: 156.1928167727, T1: 6.586961954569e+05,
    T2: 1.047076292840e+04}
    efficiencies: {Ar: 0.664, H2: 2.14, H2O: 16.5, N2: 1.0, O2: 0.928}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: H + H2O2 <=> H2 + HO2
    rate-constant: {A: 6.122103622646e+06, b: 2.108787272245, Ea: 5669.409548477}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.17 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H2 + OH <=> H + H2O
    rate-constant: {A: 4.745680332876e+05, b: 2.302303984470, Ea: 2259.1176744}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: H2O2 + OH <=> H2O + HO2
    rate-constant: {A: 2.163882264162e+07, b: 1.754806645749, Ea: -3168.056907051}
    note: Computed by variational TST at level model, within a factor of 2.9. The model's committee disagrees at a stationary point, by 0.19 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: HO2 + OH <=> H2O + O2
    rate-constant: {A: 5.821542329425e+14, b: -0.3374623667080, Ea: -19.92581606264}
    note: Computed by trajectories + master equation at level model, within a factor of 2.
  - equation: H + OH (+M) <=> H2O (+M)
    type: falloff
    low-P-rate-constant: {A: 5.829987619302e+19, b: -1.302317001647, Ea: 1204.187732859}
    high-P-rate-constant: {A: 4.228657863628e+11, b: 0.5814442994467, Ea: -2004.273472681}
    Troe: {A: 0.6646416501865, T3: 404.0815241013, T1: 5144.071710187,
    T2: 2338.198376081}
    efficiencies: {Ar: 0.7, H2: 1.8, H2O: 5.93, N2: 1.0, O2: 0.933}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: 2 OH (+M) <=> H2O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 2.359525260386e+23, b: -2.552791338699, Ea: 1028.185318741}
    high-P-rate-constant: {A: 3.979022625614e+19, b: -1.853248434947, Ea: 3222.869945139}
    Troe: {A: 0.3711670446408, T3: 78.03911695029, T1: 1.144912751243e+06,
    T2: 7087.349247209}
    efficiencies: {Ar: 0.699, H2: 2.15, H2O: 4.14, N2: 1.0, O2: 0.928}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: 2 OH <=> H2O + O
    rate-constant: {A: 3.024635987083e+09, b: 1.024468646539, Ea: 882.5318585856}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: H2O2 + O <=> HO2 + OH
    rate-constant: {A: 1.205202549063e+07, b: 2.053459901128, Ea: 392.8764675214}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.16 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H + HO2 <=> H2O2
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 3.467001521601e-07, b: 3.200486241935,
      Ea: 9.266548070669e+04}
      - {P: 3.0e+04, A: 4.954364611303e-08, b: 3.513851364973,
      Ea: 8.407130008514e+04}
      - {P: 1.0e+05, A: 9.084762582496e-09, b: 3.808149036523,
      Ea: 7.423911443819e+04}
      - {P: 3.0e+05, A: 2.531386869305e-08, b: 3.771411536864,
      Ea: 6.514153621471e+04}
      - {P: 1.0e+06, A: 8.908139515933e-07, b: 3.448882629429,
      Ea: 5.435562456747e+04}
      - {P: 3.0e+06, A: 9.463036252235e-05, b: 3.002877067814,
      Ea: 4.327179494480e+04}
      - {P: 1.0e+07, A: 0.1320198417951, b: 2.284614415587,
      Ea: 3.010824440528e+04}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7. The fit is off by up to a factor of 2.1.
  - equation: 2 HO2 <=> H2O2 + O2
    rate-constant: {A: 5.127983219297e+09, b: 1.0, Ea: 1073.090299666}
    note: Computed by trajectories at level model, within a factor of 2.2.
  - equation: H + H2O2 <=> H2O + OH
    rate-constant: {A: 3.583324261593e+09, b: 1.305617262111, Ea: 4771.557649639}
    note: Computed by variational TST at level model, within a factor of 2.6. The model's committee disagrees at a stationary point, by 0.36 eV/Å in the forces and 1 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H + HO2 <=> H2O + O
    rate-constant: {A: 1.278119510098e+09, b: 1.287340632316, Ea: 2783.672287299}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: 2 O (+M) <=> O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 8.050337876695e+15, b: -0.6105115054553, Ea: 119.6970140452}
    high-P-rate-constant: {A: 1.098353227858e+13, b: 0.05631299938599, Ea: -111.1953388323}
    Troe: {A: 0.9398862995766, T3: 7319.964212604, T1: 4.297363563496e+05,
    T2: 8461.4257466}
    efficiencies: {Ar: 0.689, H2: 2.12, H2O: 3.46, N2: 1.0, O2: 0.929}
    note: Computed by phase-space theory + weak collisions at level model, within a factor of 2.5.
format_version: 1
