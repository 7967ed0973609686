description: Built by firedamp for CH4 at 1000 to 2000 K, 1 to 50 bar and phi 0.5 to 2. The time limit of 0.15 h ended the build after 1 round, before the ignition delays had converged to 5%.
generator: YamlWriter
cantera-version: 3.2.0
git-commit: 4a8358e
units: {length: cm, quantity: mol, activation-energy: cal/mol}
date: Sat Jan  9 10:19:51 2027
phases:
  - name: gas
    thermo: ideal-gas
    elements: [C, H, O, N, Ar]
    species: [CH4, O2, O, H, OH, HO2, H2, H2O, CO, CO2, CH3, CH3OH, C2H6, CH2O, CH2OH,
    C2H5, HCO, HCOO, HCOOH, C2H4, C2H3, CH2CHO, CH2, CH2CO, CH3CO, C2H2,
    HCCO, OCCHO, HOCO, H2O2, CH3OOH, CH3OO, CH, CH3O, C, HCCOH, H2CC, CH2OOH,
    CHCHOH, N2, Ar]
    kinetics: bulk
    transport: mixture-averaged
    state:
      T: 1000.0
      density: 3.323544522490e-07
      Y: {CH4: 0.05518666598235, N2: 0.7246720963310, O2: 0.2201412376866}
species:
  - name: CH4
    composition: {C: 1.0, H: 4.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [5.14911468, -0.0136622009, 4.91453921e-05, -4.84246767e-08,
        1.66603441e-11, -1.02465983e+04, -4.63848842]
        - [1.65326226, 0.0100263099, -3.31661238e-06, 5.36483138e-10,
        -3.14696758e-14, -1.00095936e+04, 9.90506283]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.746
      well-depth: 141.4
      polarizability: 2.6
      rotational-relaxation: 13.0
    smiles: C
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
  - name: CO
    composition: {C: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.59508377, -7.21196937e-04, 1.28238234e-06, 6.52429293e-10,
        -8.21714806e-13, -1.43448968e+04, 3.44355598]
        - [3.03397274, 1.37328118e-03, -4.96445087e-07, 8.10281447e-11,
        -4.85331749e-15, -1.42586044e+04, 6.10076092]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.65
      well-depth: 98.1
      polarizability: 1.95
      rotational-relaxation: 1.8
    smiles: "[C-]#[O+]"
  - name: CO2
    composition: {C: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.20664321, 0.0100970086, -9.96338809e-06, 5.47155623e-09,
        -1.27733965e-12, -4.83529864e+04, 10.5261943]
        - [4.6353747, 2.74559459e-03, -9.98282389e-07, 1.61013606e-10,
        -9.22018642e-15, -4.90203677e+04, -1.9288763]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.763
      well-depth: 244.0
      polarizability: 2.65
      rotational-relaxation: 2.1
    smiles: O=C=O
  - name: CH3
    composition: {C: 1.0, H: 3.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.6571797, 2.1265979e-03, 5.4583883e-06, -6.6181003e-09, 2.4657074e-12,
        1.6422716e+04, 1.6735354]
        - [2.9781206, 5.797852e-03, -1.97558e-06, 3.072979e-10, -1.7917416e-14,
        1.6509513e+04, 4.7224799]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.8
      well-depth: 144.0
    smiles: "[CH3]"
  - name: CH3OH
    composition: {C: 1.0, H: 4.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [5.65851051, -0.0162983419, 6.91938156e-05, -7.58372926e-08,
        2.8042755e-11, -2.56119736e+04, -0.897330508]
        - [3.52726795, 0.0103178783, -3.62892944e-06, 5.77448016e-10,
        -3.42182632e-14, -2.60028834e+04, 5.16758693]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.626
      well-depth: 481.8
      rotational-relaxation: 1.0
    smiles: CO
  - name: C2H6
    composition: {C: 2.0, H: 6.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.29142572, -5.50154901e-03, 5.99438458e-05, -7.08466469e-08,
        2.68685836e-11, -1.15222056e+04, 2.66678994]
        - [4.04666411, 0.0153538802, -5.47039485e-06, 8.77826544e-10,
        -5.23167531e-14, -1.24473499e+04, -0.968698313]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.302
      well-depth: 252.3
      rotational-relaxation: 1.5
    smiles: CC
  - name: CH2O
    composition: {C: 1.0, H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.77187231, -9.76266155e-03, 3.70121918e-05, -3.76921617e-08,
        1.31326646e-11, -1.43798106e+04, 0.696585679]
        - [2.91332516, 6.70039926e-03, -2.55520684e-06, 4.27795142e-10,
        -2.44072521e-14, -1.44622358e+04, 7.43822875]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.59
      well-depth: 498.0
      rotational-relaxation: 2.0
    smiles: C=O
  - name: CH2OH
    composition: {C: 1.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.47834367, -1.3507031e-03, 2.7848498e-05, -3.6486906e-08, 1.4790745e-11,
        -3500.7289, 3.309135]
        - [5.0931437, 5.9476126e-03, -2.0649746e-06, 3.23008173e-10,
        -1.88125902e-14, -4034.0964, -1.84691493]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.69
      well-depth: 417.0
      dipole: 1.7
      rotational-relaxation: 2.0
    smiles: "[CH2]O"
  - name: C2H5
    composition: {C: 2.0, H: 5.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1387.0, 5000.0]
      data:
        - [1.32730217, 0.0176656753, -6.14926558e-06, -3.01143466e-10,
        4.38617775e-13, 1.34284028e+04, 17.1789216]
        - [5.8878439, 0.0103076793, -3.46844396e-06, 5.32499257e-10,
        -3.06512651e-14, 1.15065499e+04, -8.49651771]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.302
      well-depth: 252.3
      rotational-relaxation: 1.5
    smiles: C[CH2]
  - name: HCO
    composition: {C: 1.0, H: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.97074749, -1.49121608e-03, 9.54041776e-06, -8.82720349e-09,
        2.67645129e-12, 3842.03291, 4.44660361]
        - [3.85781113, 2.6411395e-03, -7.44177294e-07, 1.2331323e-10,
        -8.88958718e-15, 3616.42883, 3.92451197]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.59
      well-depth: 498.0
    smiles: "[CH]=O"
  - name: HCOO
    composition: {C: 1.0, H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.68825921, -4.14871834e-03, 2.5506601e-05, -2.844739e-08,
        1.04422559e-11, -1.69867041e+04, 4.2842648]
        - [4.14394211, 5.59738818e-03, -1.99794019e-06, 3.16179193e-10,
        -1.85614483e-14, -1.72459887e+04, 5.07778617]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.904
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: "[O]C=O"
  - name: HCOOH
    composition: {C: 1.0, H: 2.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.8983616, -3.5587795e-03, 3.5520538e-05, -4.3849959e-08, 1.7107769e-11,
        -4.6770609e+04, 7.3495397]
        - [4.6138316, 6.4496364e-03, -2.2908251e-06, 3.6716047e-10, -2.1873675e-14,
        -4.751485e+04, 0.84788383]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.041
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: OC=O
  - name: C2H4
    composition: {C: 2.0, H: 4.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1392.0, 5000.0]
      data:
        - [0.481118223, 0.018377806, -9.99633565e-06, 2.73211039e-09,
        -3.01837289e-13, 5443.86648, 18.5867157]
        - [5.07061289, 9.11140768e-03, -3.10506692e-06, 4.80733851e-10,
        -2.78321396e-14, 3663.91217, -6.64501414]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.971
      well-depth: 280.8
      rotational-relaxation: 1.5
    smiles: C=C
  - name: C2H3
    composition: {C: 2.0, H: 3.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1400.0, 5000.0]
      data:
        - [1.25545094, 0.0157481597, -1.12218328e-05, 4.50915682e-09,
        -7.74861577e-13, 3.47435574e+04, 16.9664043]
        - [4.99675415, 6.55838271e-03, -2.20921909e-06, 3.39300272e-10,
        -1.95316926e-14, 3.34604382e+04, -3.01451097]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.1
      well-depth: 209.0
      rotational-relaxation: 1.0
    smiles: "[CH]=C"
  - name: CH2CHO
    composition: {C: 2.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.795026, 0.0101099472, 1.61750645e-05, -3.10303145e-08, 1.39436139e-11,
        162.944975, 12.3646657]
        - [6.53928338, 7.80238629e-03, -2.76413612e-06, 4.42098906e-10,
        -2.6295429e-14, -1188.58659, -8.72091393]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.97
      well-depth: 436.0
      rotational-relaxation: 2.0
    smiles: "[CH2]C=O"
  - name: CH2
    composition: {C: 1.0, H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.71757846, 1.2739126e-03, 2.17347251e-06, -3.488585e-09, 1.65208866e-12,
        4.58723866e+04, 1.75297945]
        - [3.14631886, 3.03671259e-03, -9.96474439e-07, 1.5048358e-10,
        -8.57335515e-15, 4.60412605e+04, 4.72341711]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 3.8
      well-depth: 144.0
    smiles: "[CH2]"
  - name: CH2CO
    composition: {C: 2.0, H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1000.0, 5000.0]
      data:
        - [1.81422511, 0.019900859, -2.21416008e-05, 1.45028521e-08,
        -3.98877068e-12, -7053.94926, 13.6079359]
        - [5.35869367, 6.95641586e-03, -2.64802637e-06, 4.65067592e-10,
        -3.0864182e-14, -7902.94013, -3.98525731]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.97
      well-depth: 436.0
      rotational-relaxation: 2.0
    smiles: C=C=O
  - name: CH3CO
    composition: {C: 2.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [4.0358705, 8.7729487e-04, 3.071001e-05, -3.9247565e-08, 1.5296869e-11,
        -2682.0738, 7.8617682]
        - [5.3137165, 9.1737793e-03, -3.3220386e-06, 5.3947456e-10, -3.2452368e-14,
        -3645.0414, -1.6757558]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.264
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: C[C]=O
  - name: C2H2
    composition: {C: 2.0, H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [0.808679682, 0.0233615762, -3.55172234e-05, 2.80152958e-08,
        -8.50075165e-12, 2.64289808e+04, 13.9396761]
        - [4.65878489, 4.88396667e-03, -1.60828888e-06, 2.46974544e-10,
        -1.38605959e-14, 2.57594042e+04, -3.99838194]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 4.1
      well-depth: 209.0
      rotational-relaxation: 2.5
    smiles: C#C
  - name: HCCO
    composition: {C: 2.0, H: 1.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [1.87607969, 0.0221205418, -3.58869325e-05, 3.05402541e-08,
        -1.01281069e-11, 2.0163384e+04, 13.696829]
        - [5.91479333, 3.7140873e-03, -1.3013701e-06, 2.06473345e-10,
        -1.21476759e-14, 1.93596301e+04, -5.50567269]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 2.5
      well-depth: 150.0
      rotational-relaxation: 1.0
    smiles: "[CH]=C=O"
  - name: OCCHO
    composition: {C: 2.0, H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.380347928613, 0.01490734440867, -1.044987553528e-05,
        2.971295189641e-09, -1.366658729530e-14, -9732.853976827, 10.52225426859]
        - [7.126693277520, 5.288207438650e-03, -1.910001788307e-06,
        3.090654796464e-10, -1.851900314084e-14, -1.084972751238e+04,
        -9.118759488387]
      note: computed at level model, with an error of about 11 kJ/mol
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.245
      well-depth: 320.5
      rotational-relaxation: 1.0
    smiles: "[O]C=C=O"
  - name: HOCO
    composition: {C: 1.0, H: 1.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 998.402, 3000.0]
      data:
        - [2.82191157, 9.66218175e-03, -2.78560177e-06, -4.12692493e-09,
        2.61472072e-12, -2.35465218e+04, 11.4284719]
        - [4.63988707, 5.66362726e-03, -2.67855311e-06, 6.17048884e-10,
        -5.60953531e-14, -2.40527335e+04, 1.90175132]
      note: ammonia-CO-H2-Alzueta-2023.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.59
      well-depth: 498.0
      rotational-relaxation: 2.0
    smiles: O[C]=O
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
  - name: CH3OOH
    composition: {C: 1.0, H: 4.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.90540897, 0.0174994735, 5.2824363e-06, -2.52827275e-08, 1.34368212e-11,
        -1.68894632e+04, 11.3741987]
        - [7.76538058, 8.61499712e-03, -2.98006935e-06, 4.68638071e-10,
        -2.75339255e-14, -1.82979984e+04, -14.3992663]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.291
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: COO
  - name: CH3OO
    composition: {C: 1.0, H: 3.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1374.0, 5000.0]
      data:
        - [1.97339205, 0.015354234, -6.37314891e-06, 3.19930565e-10, 2.82193915e-13,
        254.278835, 16.9194215]
        - [6.47970487, 7.4440108e-03, -2.52348555e-06, 3.89577296e-10,
        -2.25182399e-14, -1562.85441, -8.19477074]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.17
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: CO[O]
  - name: CH
    composition: {C: 1.0, H: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.4897583, 3.243216e-04, -1.6899751e-06, 3.162842e-09, -1.4061803e-12,
        7.0612646e+04, 2.0842841]
        - [2.5209369, 1.7653639e-03, -4.614766e-07, 5.9289675e-11, -3.3474501e-15,
        7.0946769e+04, 7.4051829]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: linear
      diameter: 2.75
      well-depth: 80.0
    smiles: "[CH]"
  - name: CH3O
    composition: {C: 1.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.71180502, -2.80463306e-03, 3.76550971e-05, -4.73072089e-08,
        1.8658842e-11, 1295.6976, 6.57240864]
        - [4.75779238, 7.44142474e-03, -2.69705176e-06, 4.38090504e-10,
        -2.63537098e-14, 378.11194, -1.96680028]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.69
      well-depth: 417.0
      dipole: 1.7
      rotational-relaxation: 2.0
    smiles: C[O]
  - name: C
    composition: {C: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.5542395, -3.2153772e-04, 7.3379223e-07, -7.3223487e-10, 2.6652144e-13,
        8.5442681e+04, 4.5313085]
        - [2.605583, -1.9593434e-04, 1.0673722e-07, -1.642394e-11, 8.187058e-16,
        8.5411742e+04, 4.1923868]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: atom
      diameter: 3.298
      well-depth: 71.4
    smiles: "[C]"
  - name: HCCOH
    composition: {C: 2.0, H: 2.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [2.05541154, 0.0252003372, -3.80821654e-05, 3.09890632e-08,
        -9.89799902e-12, 9768.72113, 12.2271534]
        - [6.37509678, 5.49429011e-03, -1.88136576e-06, 2.93803536e-10,
        -1.71771901e-14, 8932.77676, -8.24498007]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.97
      well-depth: 436.0
      rotational-relaxation: 2.0
    smiles: C#CO
  - name: H2CC
    composition: {C: 2.0, H: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [200.0, 1000.0, 6000.0]
      data:
        - [3.2815483, 6.9764791e-03, -2.3855244e-06, -1.2104432e-09, 9.8189545e-13,
        4.8621794e+04, 5.920391]
        - [4.278034, 4.7562804e-03, -1.6301009e-06, 2.5462806e-10, -1.4886379e-14,
        4.8316688e+04, 0.64023701]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 3.893
      well-depth: 205.7
      rotational-relaxation: 1.0
    smiles: "[C]=C"
  - name: CH2OOH
    composition: {C: 1.0, H: 3.0, O: 2.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1410.0, 5000.0]
      data:
        - [2.88976454, 0.0209465776, -1.75190772e-05, 7.27819787e-09,
        -1.18912344e-12, 6123.9062, 12.3802076]
        - [9.24697852, 4.60845541e-03, -1.53501472e-06, 2.3443483e-10,
        -1.34573106e-14, 4115.29953, -21.1503248]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.17
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: "[CH2]OO"
  - name: CHCHOH
    composition: {C: 2.0, H: 3.0, O: 1.0}
    thermo:
      model: NASA7
      temperature-ranges: [300.0, 1401.0, 5000.0]
      data:
        - [0.641642616, 0.0261903633, -2.3038537e-05, 1.02804704e-08,
        -1.81971416e-12, 1.48276951e+04, 20.6750999]
        - [8.20268447, 5.92989165e-03, -1.99194448e-06, 3.05794341e-10,
        -1.76114732e-14, 1.24881328e+04, -18.9670436]
      note: n-hexane-NUIG-2015.yaml
    transport:
      model: gas
      geometry: nonlinear
      diameter: 4.264
      well-depth: 266.6
      rotational-relaxation: 1.0
    smiles: "[CH]=CO"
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
  - equation: CO + O (+M) <=> CO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 6.02e+14, b: 0.0, Ea: 3000.0}
    high-P-rate-constant: {A: 1.8e+10, b: 0.0, Ea: 2385.0}
    efficiencies: {Ar: 0.5, C2H6: 3.0, CH4: 2.0, CO: 1.5, CO2: 3.5, H2: 2.0, H2O: 6.0,
    O2: 6.0}
    note: From gri30.yaml, since it is spin-forbidden.
  - equation: CH2 + CO (+M) <=> CH2CO (+M)
    type: falloff
    low-P-rate-constant: {A: 2.69e+33, b: -5.11, Ea: 7095.0}
    high-P-rate-constant: {A: 8.1e+11, b: 0.5, Ea: 4510.0}
    Troe: {A: 0.5907, T3: 275.0, T1: 1226.0, T2: 5185.0}
    efficiencies: {Ar: 0.7, C2H6: 3.0, CH4: 2.0, CO: 1.5, CO2: 2.0, H2: 2.0, H2O: 6.0}
    note: From gri30.yaml, since it is spin-forbidden.
  - equation: CH3 + HO2 <=> CH4 + O2
    rate-constant: {A: 1.902281662735e+11, b: 0.5, Ea: 1.535542986113e-10}
    note: Computed by trajectories at level model, within a factor of 2.1.
  - equation: CH3 + H (+M) <=> CH4 (+M)
    type: falloff
    low-P-rate-constant: {A: 4.948889269218e+37, b: -5.986664791849, Ea: 7377.896828208}
    high-P-rate-constant: {A: 1.136394745510e+11, b: 0.9616725381023, Ea: -1530.450618740}
    Troe: {A: 0.3907582398216, T3: 348.9767146881, T1: 3361.991220135,
    T2: 9.802517957833e+04}
    efficiencies: {Ar: 0.691, C2H6: 1.66, CH4: 1.58, CO: 1.01, CO2: 1.36, H2: 1.82,
    H2O: 4.23, N2: 1.0, O2: 0.941}
    note: Computed by trajectories + master equation at level model, within a factor of 2.5.
  - equation: O + OH <=> H + O2
    rate-constant: {A: 9.394645396539e+12, b: -1.136729418746e-03, Ea: -377.6638400005}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: CH3 + H2 <=> CH4 + H
    rate-constant: {A: 1912.728661603, b: 2.762511887058, Ea: 8986.824008221}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: CH4 + OH <=> CH3 + H2O
    rate-constant: {A: 8.011455339314e+04, b: 2.610786985863, Ea: 3014.559261079}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: H2 + OH <=> H + H2O
    rate-constant: {A: 7.800200251732e+05, b: 2.235603595477, Ea: 2355.634582910}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: 2 CH3 (+M) <=> C2H6 (+M)
    type: falloff
    low-P-rate-constant: {A: 6.181305266852e+50, b: -9.897508684856, Ea: 8751.432651612}
    high-P-rate-constant: {A: 8.010993769455e+07, b: 1.537036767503, Ea: -3189.210340126}
    Troe: {A: 0.6193843267044, T3: 31.98956091598, T1: 1534.373525236,
    T2: 8789.742017329}
    efficiencies: {Ar: 0.681, C2H6: 1.63, CH4: 1.63, CO: 1.01, CO2: 1.32, H2: 2.11,
    H2O: 4.48, N2: 1.0, O2: 0.936}
    note: Computed by trajectories + master equation at level model, within a factor of 2.3.
  - equation: H + O2 (+M) <=> HO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 3.404371704846e+20, b: -1.535314131283, Ea: 1635.094991222}
    high-P-rate-constant: {A: 1.204819298851e+09, b: 1.305294033205, Ea: -2153.177306749}
    Troe: {A: 0.4722421007662, T3: 132.5761363271, T1: 5.620381475508e+05,
    T2: 1.058222946447e+04}
    efficiencies: {Ar: 0.392, C2H6: 1.67, CH4: 1.66, CO: 1.01, CO2: 1.31, H2: 2.14,
    H2O: 10.4, N2: 1.0, O2: 0.928}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: CH3 + O2 <=> CH2O + OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 184.1352488871, b: 2.516720750142, Ea: 5144.887690791}
      - {P: 3.0e+04, A: 184.2683240708, b: 2.516636452366, Ea: 5145.188680823}
      - {P: 1.0e+05, A: 184.9533882752, b: 2.516203322778, Ea: 5146.740063424}
      - {P: 3.0e+05, A: 187.5028594855, b: 2.514605619953, Ea: 5152.489704413}
      - {P: 1.0e+06, A: 198.4801132110, b: 2.507969782163, Ea: 5176.575497005}
      - {P: 3.0e+06, A: 237.6068260603, b: 2.487008605912, Ea: 5253.744970944}
      - {P: 1.0e+07, A: 450.7511435, b: 2.412577284816, Ea: 5534.673081796}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: CH2O (+M) <=> CO + H2 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.999549825278e+29, b: -3.559076120550, Ea: 8.291065875382e+04}
    high-P-rate-constant: {A: 9.922712112767e-07, b: 5.652203300747, Ea: 7.492190391741e+04}
    Troe: {A: 0.1974866864956, T3: 184.0192896372, T1: 5316.211509078,
    T2: 6.048986421791e+04}
    efficiencies: {Ar: 0.675, C2H6: 1.69, CH4: 1.65, CO: 1.01, CO2: 1.34, H2: 2.1,
    H2O: 4.49, N2: 1.0, O2: 0.931}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 4.7. The model's committee disagrees at a stationary point, by 0.87 eV/Å in the forces and 9 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H5 + H <=> 2 CH3
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 7.154290669014e+15, b: -0.5288337702625,
      Ea: 807.2537560264}
      - {P: 3.0e+04, A: 8.357929037903e+15, b: -0.5469087467904,
      Ea: 875.6212310021}
      - {P: 1.0e+05, A: 1.927712663460e+16, b: -0.6438299433055,
      Ea: 1252.223249677}
      - {P: 3.0e+05, A: 1.591800471479e+17, b: -0.8877796128479,
      Ea: 2238.082180626}
      - {P: 1.0e+06, A: 1.058506328958e+19, b: -1.369572261303,
      Ea: 4323.720840920}
      - {P: 3.0e+06, A: 1.392849530214e+21, b: -1.922704321796,
      Ea: 7029.022264457}
      - {P: 1.0e+07, A: 1.248131190560e+23, b: -2.415275735181,
      Ea: 1.022358930412e+04}
    note: Computed by trajectories + master equation at level model, within a factor of 2.1.
  - equation: C2H6 + CH3 <=> C2H5 + CH4
    rate-constant: {A: 274.5934651887, b: 3.234349661621, Ea: 9356.960463174}
    note: Computed by variational TST at level model, within a factor of 2.6. The model's committee disagrees at a stationary point, by 0.17 eV/Å in the forces and 1 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2O + OH <=> H2O + HCO
    rate-constant: {A: 7.196870546759e+07, b: 1.663919027863, Ea: -2086.017830708}
    note: Computed by variational TST at level model, within a factor of 2.6. The model's committee disagrees at a stationary point, by 0.18 eV/Å in the forces and 1 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CO + H (+M) <=> HCO (+M)
    type: falloff
    low-P-rate-constant: {A: 8.386204472836e+10, b: 1.046877972523, Ea: -2871.291360526}
    high-P-rate-constant: {A: 6.158698605495e+24, b: -2.799901211295, Ea: 1.261308253578e+04}
    Troe: {A: 0.1581816979394, T3: 34.39705373492, T1: 4.190777493722e+05,
    T2: 7698.311180888}
    efficiencies: {Ar: 0.825, C2H6: 1.69, CH4: 1.65, CO: 1.01, CO2: 1.34, H2: 2.08,
    H2O: 4.11, N2: 1.0, O2: 0.932}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.3.
  - equation: CH2O + H <=> H2 + HCO
    rate-constant: {A: 2.181598272019e+07, b: 2.004180398275, Ea: 2126.101208312}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: CH2O + CH3 <=> CH4 + HCO
    rate-constant: {A: 682.8330038848, b: 3.019402142080, Ea: 899.1276902421}
    note: Computed by variational TST at level model, within a factor of 2.8. The model's committee disagrees at a stationary point, by 0.19 eV/Å in the forces and 3 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH2O + O2 <=> HCOOH + O
    rate-constant: {A: 74.72305537589, b: 3.032877501855, Ea: 5.516732493601e+04}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 6.7. The model's committee disagrees at a stationary point, by 0.80 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H3 + H2 <=> C2H4 + H
    rate-constant: {A: 1023.001316208, b: 2.921757797807, Ea: 4027.445103923}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.19 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH3 + HO2 <=> CH3OOH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 2.175484137604e+48, b: -10.48370991380,
      Ea: 7.251250308470e+04}
      - {P: 3.0e+04, A: 3.380208239930e+42, b: -8.920389912784,
      Ea: 5.973654566579e+04}
      - {P: 1.0e+05, A: 3.759171613988e+35, b: -7.055028671563,
      Ea: 4.478653361042e+04}
      - {P: 3.0e+05, A: 8.0174720531e+27, b: -4.986360494661,
      Ea: 3.023985085444e+04}
      - {P: 1.0e+06, A: 5.968382452920e+19, b: -2.764254380856,
      Ea: 1.577555654680e+04}
      - {P: 3.0e+06, A: 9.774908828273e+14, b: -1.417396173795,
      Ea: 6221.696775488}
      - {P: 1.0e+07, A: 1.150087101787e+14, b: -1.082960076299,
      Ea: 730.6741358065}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7. The fit is off by up to a factor of 1.8.
  - equation: CH3 + HO2 <=> CH3O + OH
    rate-constant: {A: 6.397540057364e+12, b: -0.07765469723510, Ea: 95.17248089979}
    note: Computed by trajectories + master equation at level model, within a factor of 2.2.
  - equation: 2 OH (+M) <=> H2O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 2.479565525778e+23, b: -2.563625978285, Ea: 1037.930364642}
    high-P-rate-constant: {A: 3.755474429016e+19, b: -1.846064258376, Ea: 3248.198050637}
    Troe: {A: 0.3656694731699, T3: 33.61188911408, T1: 1.196522595867e+06,
    T2: 7130.435518645}
    efficiencies: {Ar: 0.697, C2H6: 1.58, CH4: 1.58, CO: 1.01, CO2: 1.25, H2: 2.15,
    H2O: 4.29, N2: 1.0, O2: 0.928}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7.
  - equation: CH3O + O <=> CH3 + O2
    rate-constant: {A: 1.720991305757e+11, b: 0.3399296054981, Ea: -2776.157940118}
    note: Computed by trajectories + master equation at level model, within a factor of 2.2.
  - equation: CH3 + H2O2 <=> CH4 + HO2
    rate-constant: {A: 1101.681842614, b: 2.875461026826, Ea: 5666.516461131}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.15 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH3 + CH3OO <=> 2 CH3O
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.977828998612e+07, b: 1.5371337139,
      Ea: -3018.581714006}
      - {P: 3.0e+04, A: 1.977680392220e+07, b: 1.537142354976,
      Ea: -3018.618739787}
      - {P: 1.0e+05, A: 1.977208596667e+07, b: 1.537169760597,
      Ea: -3018.737634480}
      - {P: 3.0e+05, A: 1.976617388921e+07, b: 1.537203520878,
      Ea: -3018.910789257}
      - {P: 1.0e+06, A: 2.005874268558e+07, b: 1.535486698755,
      Ea: -3012.767826841}
      - {P: 3.0e+06, A: 2.519518407045e+07, b: 1.508912526250,
      Ea: -2914.861731533}
      - {P: 1.0e+07, A: 1.170213255282e+08, b: 1.330369283344,
      Ea: -2238.233672609}
    note: Computed by trajectories + master equation at level model, within a factor of 2.2.
  - equation: CH3 + CH3OOH <=> CH3OO + CH4
    rate-constant: {A: 88.19458802040, b: 3.065456196040, Ea: 3619.013005382}
    note: Computed by variational TST at level model, within a factor of 3. The model's committee disagrees at a stationary point, by 0.44 eV/Å in the forces and 5 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H2O2 + HCO <=> CH2O + HO2
    rate-constant: {A: 265.6329329458, b: 2.913503996797, Ea: 9731.823971561}
    note: Computed by variational TST at level model, within a factor of 2.8. The model's committee disagrees at a stationary point, by 0.24 eV/Å in the forces and 3 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: C2H5 + H2O2 <=> C2H6 + HO2
    rate-constant: {A: 94.38789125017, b: 3.103785048499, Ea: 4490.598556087}
    note: Computed by variational TST at level model, within a factor of 2.7.
  - equation: CH2OOH (+M) <=> CH3OO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.184950132415e+26, b: -3.045980512871, Ea: 2.634817063411e+04}
    high-P-rate-constant: {A: 0.03981048852724, b: 3.956945499349, Ea: 2.586337566176e+04}
    Troe: {A: 0.2488086667396, T3: 30.84431475886, T1: 1916.403943212,
    T2: 8072.621703756}
    efficiencies: {Ar: 0.648, C2H6: 1.69, CH4: 1.74, CO: 1.01, CO2: 1.33, H2: 2.33,
    H2O: 11.1, N2: 1.0, O2: 0.927}
    note: Computed by variational TST + RRKM + master equation at level model, within a factor of 3.1. The model's committee disagrees at a stationary point, by 0.24 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: HCO + O2 <=> CO + HO2
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 1.186427318051e+06, b: 2.199835419735,
      Ea: 871.5550885174}
      - {P: 3.0e+04, A: 1.005762513417e+06, b: 2.219197357015,
      Ea: 804.4180984836}
      - {P: 1.0e+05, A: 8.514701454888e+05, b: 2.238715906317,
      Ea: 736.7380605315}
      - {P: 3.0e+05, A: 9.283259867235e+05, b: 2.228587431210,
      Ea: 771.8582720289}
      - {P: 1.0e+06, A: 1.547107071233e+06, b: 2.168725130343,
      Ea: 979.4291694380}
      - {P: 3.0e+06, A: 2.465561316336e+06, b: 2.114104879792,
      Ea: 1168.823400183}
      - {P: 1.0e+07, A: 2.465561316336e+06, b: 2.114104879792,
      Ea: 1168.823400183}
    note: Computed by variational TST + trajectories + master equation at level model, within a factor of 3.3. The model's committee disagrees at a stationary point, by 0.21 eV/Å in the forces and 1 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH3 + CH3OO <=> CH2O + CH3O + H
    rate-constant: {A: 1.913430568898e+09, b: 1.041435038775, Ea: 8895.096155010}
    note: Computed by trajectories + master equation at level model, within a factor of 2.6.
  - equation: CH3 + CH3OO <=> CH2OH + CH3O
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 2.109721309783e+06, b: 1.510824071122,
      Ea: 752.5397306649}
      - {P: 3.0e+04, A: 2.120346350455e+06, b: 1.510240018691,
      Ea: 754.7563804207}
      - {P: 1.0e+05, A: 2.155399461114e+06, b: 1.508334265, Ea: 762.0123561937}
      - {P: 3.0e+05, A: 2.242893139152e+06, b: 1.503712469963,
      Ea: 779.7360238970}
      - {P: 1.0e+06, A: 2.491163923916e+06, b: 1.491528393057,
      Ea: 826.8959425594}
      - {P: 3.0e+06, A: 3.1888668287e+06, b: 1.462853870050, Ea: 937.1746236495}
      - {P: 1.0e+07, A: 7.013019476396e+06, b: 1.371226696175,
      Ea: 1285.174469907}
    note: Computed by trajectories + master equation at level model, within a factor of 5.2.
  - equation: CH3OOH + HCO <=> CH2O + CH3OO
    rate-constant: {A: 16.52102940341, b: 3.246018923290, Ea: 7964.605861308}
    note: Computed by variational TST at level model, within a factor of 2.9. The model's committee disagrees at a stationary point, by 0.36 eV/Å in the forces and 4 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CO + O2 <=> CO2 + O
    rate-constant: {A: 1.702687838920e+07, b: 1.587097916063, Ea: 4.966882369864e+04}
    note: Computed by variational TST at level model, within a factor of 2.7. The model's committee disagrees at a stationary point, by 0.22 eV/Å in the forces and 2 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: CH3 + OH <=> CH4 + O
    rate-constant: {A: 3083.628585237, b: 2.687376252533, Ea: 4879.065638869}
    note: Computed by variational TST at level model, within a factor of 2.8.
  - equation: CH3O + O <=> CH3OO
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 3.311864620883e+76, b: -18.24742199807,
      Ea: 8.273232071911e+04}
      - {P: 3.0e+04, A: 5.067404688915e+67, b: -15.79349871824,
      Ea: 7.166077721831e+04}
      - {P: 1.0e+05, A: 4.953961010392e+57, b: -13.03273137098,
      Ea: 5.813383205324e+04}
      - {P: 3.0e+05, A: 7.512580131217e+46, b: -10.06974150015,
      Ea: 4.379937313208e+04}
      - {P: 1.0e+06, A: 9.526283466348e+33, b: -6.538703127409,
      Ea: 2.735815957322e+04}
      - {P: 3.0e+06, A: 1.826979389041e+24, b: -3.859028379391,
      Ea: 1.477601611119e+04}
      - {P: 1.0e+07, A: 5.167719783550e+17, b: -2.021695249734,
      Ea: 5127.612758549}
    note: Computed by trajectories + master equation at level model, within a factor of 2.7. The fit is off by up to a factor of 1.6.
  - equation: C2H6 + H <=> C2H5 + H2
    rate-constant: {A: 4.992632035729e+07, b: 2.035158609386, Ea: 7947.370250450}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: C2H6 + OH <=> C2H5 + H2O
    rate-constant: {A: 4.568609157042e+05, b: 2.442530444713, Ea: 665.7624796029}
    note: Computed by variational TST at level model, within a factor of 2.6. The model's committee disagrees at a stationary point, by 0.17 eV/Å in the forces and 1 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: HCO + O2 <=> CO2 + OH
    type: pressure-dependent-Arrhenius
    rate-constants:
      - {P: 1.0e+04, A: 0.3245333234579, b: 3.597256939925, Ea: -3684.266191282}
      - {P: 3.0e+04, A: 0.2407871135851, b: 3.631845487859, Ea: -3820.017131731}
      - {P: 1.0e+05, A: 0.1931609961090, b: 3.657244015773, Ea: -3925.588070948}
      - {P: 3.0e+05, A: 0.2587473526125, b: 3.622966508339, Ea: -3807.836714499}
      - {P: 1.0e+06, A: 0.9286167149320, b: 3.474125072241, Ea: -3255.545976825}
      - {P: 3.0e+06, A: 9.036753442329, b: 3.209660828374, Ea: -2250.738421921}
      - {P: 1.0e+07, A: 409.9645241480, b: 2.767121011685, Ea: -533.6343177042}
    note: Computed by trajectories + master equation at level model, within a factor of 2.2.
  - equation: H2 + HCCO <=> CH2CO + H
    rate-constant: {A: 1729.165860328, b: 2.912014009174, Ea: 5786.763305019}
    note: Computed by variational TST at level model, within a factor of 2.8.
  - equation: C2H3 + CH4 <=> C2H4 + CH3
    rate-constant: {A: 514.2256877402, b: 3.124469040309, Ea: 9312.929496856}
    note: Computed by variational TST at level model, within a factor of 2.6.
  - equation: CH3OO + CO <=> CH3O + CO2
    rate-constant: {A: 2.531840472622e+06, b: 1.877285585558, Ea: 1.634147572722e+04}
    note: Computed by variational TST at level model, within a factor of 4.5. The model's committee disagrees at a stationary point, by 0.64 eV/Å in the forces and 10 kJ/mol in the barrier. `level` dft replaces the model's energies.
  - equation: H + HO2 <=> H2 + O2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HO2 + O <=> O2 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: H + HO2 <=> 2 OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: O + OH (+M) <=> HO2 (+M)
    type: falloff
    low-P-rate-constant: {A: 6.312432547675e+15, b: -0.6153526700837, Ea: 599.8328149612}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + O (+M) <=> OH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.2727841905e+17, b: -0.8535420719363, Ea: 1042.540483902}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: 2 H (+M) <=> H2 (+M)
    type: falloff
    low-P-rate-constant: {A: 9.4549884375e+16, b: -0.9144029140788, Ea: 1169.124192121}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: HO2 + OH <=> H2O + O2
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: H + OH (+M) <=> H2O (+M)
    type: falloff
    low-P-rate-constant: {A: 1.363543397050e+19, b: -1.436140429066, Ea: 1362.144057684}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3 + OH (+M) <=> CH3OH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.244304223174e+41, b: -7.035719227646, Ea: 7685.351658044}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: 2 OH <=> H2O + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 3554.262556849}
    note: screening estimate (hydrogen transfer)
  - equation: CH3OH + OH <=> CH2OH + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1852.670217521}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + H (+M) <=> CH2OH (+M)
    type: falloff
    low-P-rate-constant: {A: 7.364555168104e+31, b: -4.579775985694, Ea: 6461.543149616}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 616.3703032334}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2OH + O2 <=> CH2O + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + O <=> CH2O + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2OH + O <=> CH2O + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2OH + H <=> CH2O + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2OH + H <=> CH3 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2OH + H (+M) <=> CH3OH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.534227757048e+44, b: -7.812252479981, Ea: 8117.579354597}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H5 + H (+M) <=> C2H6 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.080630303212e+61, b: -12.23178970583, Ea: 1.416645594285e+04}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + OH <=> H2 + O
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 9266.018813723}
    note: screening estimate (hydrogen transfer)
  - equation: CH3OH + O <=> CH2OH + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 6959.733878643}
    note: screening estimate (hydrogen transfer)
  - equation: CH3OH + H <=> CH2OH + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 6349.728171826}
    note: screening estimate (hydrogen transfer)
  - equation: C2H6 + O <=> C2H5 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 9195.410146820}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + O <=> HCO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 4057.975367649}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + O <=> H + HCOO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 4772.489154402}
    note: screening estimate (addition-elimination)
  - equation: CH2O + OH <=> H + HCOOH
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 2199.385109863}
    note: screening estimate (addition-elimination)
  - equation: CO2 + H (+M) <=> HCOO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.852580713297e+16, b: -0.6986127609565, Ea: 1.592699627844e+04}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1.621871969985e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CO + OH <=> CO2 + H
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1504.532988724}
    note: screening estimate (addition-elimination)
  - equation: HCOO + O2 <=> CO2 + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCO + O <=> CO2 + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HCO + O <=> CO + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CO + HO2 <=> CO2 + OH
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + HCO <=> CO + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCOO + OH <=> HCOOH + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6055.080507142}
    note: screening estimate (hydrogen transfer)
  - equation: H2 + HCOO <=> H + HCOOH
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6651.093357624}
    note: screening estimate (hydrogen transfer)
  - equation: HCO + HO2 <=> CH2O + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 6.037285853869}
    note: screening estimate (hydrogen transfer)
  - equation: C2H4 + H (+M) <=> C2H5 (+M)
    type: falloff
    low-P-rate-constant: {A: 9.344928749815e+42, b: -7.628197795876, Ea: 7947.885455979}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 113.3675648682}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H5 + O2 <=> C2H4 + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + H <=> C2H4 + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H4 + O <=> CH2CHO + H
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3312.667692749}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + OH <=> C2H4 + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6468.490931178}
    note: screening estimate (hydrogen transfer)
  - equation: C2H4 + O <=> CH2 + CH2O
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 7776.605173006}
    note: screening estimate (addition-elimination)
  - equation: CH2 + O2 <=> CH2O + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + H2 <=> CH3 + H
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 7083.695368878}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + OH <=> CH2 + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6271.496755895}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + O <=> H + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + OH <=> CH2O + H
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + OH <=> CH3 + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6468.157152084}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + OH (+M) <=> CH2OH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.308416792428e+33, b: -4.833747079456, Ea: 6004.865025665}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + O2 <=> CH2CHO + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + CO2 <=> CH2CHO + CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 9839.528626655}
    note: screening estimate (addition-elimination)
  - equation: CH2 + CH3 (+M) <=> C2H5 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.257932964321e+48, b: -8.731223311097, Ea: 9979.924183420}
    high-P-rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2 + CH3 <=> C2H4 + H
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + H (+M) <=> CH3 (+M)
    type: falloff
    low-P-rate-constant: {A: 1.955177769664e+27, b: -3.251136092859, Ea: 3550.261743982}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + H (+M) <=> C2H4 (+M)
    type: falloff
    low-P-rate-constant: {A: 6.614259955819e+44, b: -7.838550900269, Ea: 8899.50439}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H4 + OH <=> C2H3 + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 6271.168098689}
    note: screening estimate (hydrogen transfer)
  - equation: CH2CO + H (+M) <=> CH2CHO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.084177948033e+38, b: -6.278742897033, Ea: 6832.403983880}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 38.00066632445}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CHO <=> CH3CO
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 3.529506013898e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: CH2CO + H <=> CH3 + CO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 406.4563462378}
    note: screening estimate (addition-elimination)
  - equation: CH3 + CO (+M) <=> CH3CO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.347976837586e+21, b: -2.300139327062, Ea: 6181.834975829}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 5217.080154076}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CO + O <=> CH2 + CO2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + OH <=> CH2OH + CO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 912.2679213590}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + CH3 <=> C2H5 + CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 2248.132115618}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + H (+M) <=> CH3CO (+M)
    type: falloff
    low-P-rate-constant: {A: 9.880332754747e+39, b: -6.772142779189, Ea: 6909.324938189}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2CHO + O2 <=> CH2CO + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H2 + H (+M) <=> C2H3 (+M)
    type: falloff
    low-P-rate-constant: {A: 2.076374133642e+33, b: -4.968445320205, Ea: 4978.823023808}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 118.4715894107}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + H <=> C2H2 + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + O2 <=> C2H2 + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H2 + O <=> H + HCCO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2654.645791589}
    note: screening estimate (addition-elimination)
  - equation: H + HCCO <=> CH2 + CO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HCCO + O <=> CO + HCO
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + OH <=> H2O + HCCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 4683.785245697}
    note: screening estimate (hydrogen transfer)
  - equation: HCCO + OH <=> CH2CO + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8313.692231555}
    note: screening estimate (hydrogen transfer)
  - equation: H + HCCO (+M) <=> CH2CO (+M)
    type: falloff
    low-P-rate-constant: {A: 9.766694187417e+36, b: -5.768841657211, Ea: 6487.163282893}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: O + OCCHO <=> HCCO + O2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CO + HCO (+M) <=> OCCHO (+M)
    type: falloff
    low-P-rate-constant: {A: 5.586735419788e+13, b: -0.4405989500197, Ea: 1.050132563776e+04}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1.011581958310e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: HCCO + OH <=> H + OCCHO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2CO + O <=> H + OCCHO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 4852.047194239}
    note: screening estimate (addition-elimination)
  - equation: HCOO <=> HOCO
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 3.162716542022e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: 2 HO2 <=> H2O2 + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 19.49347120060}
    note: screening estimate (hydrogen transfer)
  - equation: CH3 + O2 (+M) <=> CH3OO (+M)
    type: falloff
    low-P-rate-constant: {A: 1.438212071363e+31, b: -4.903543901926, Ea: 4938.578089277}
    high-P-rate-constant: {A: 1.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2 + H <=> CH + H2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: HCOOH + OH <=> H2O + HOCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 2350.0938751}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + H (+M) <=> CH3O (+M)
    type: falloff
    low-P-rate-constant: {A: 1.339184747352e+26, b: -3.222136788542, Ea: 5750.243534042}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2259.321928840}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3O <=> CH2OH
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 3.359456478623e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: CH3O + CO <=> CH3 + CO2
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 36.47894537312}
    note: screening estimate (addition-elimination)
  - equation: CH3O + H2 <=> CH3OH + H
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 9527.575332445}
    note: screening estimate (hydrogen transfer)
  - equation: CH3O + O2 <=> CH2O + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CO2 + H (+M) <=> HOCO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.825704614908e+20, b: -1.702072932042, Ea: 1.047822244145e+04}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 8841.126684455}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH2O + H2O (+M) <=> CH3OOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.467514959685e+30, b: -4.480472635539, Ea: 8.565915185106e+04}
    high-P-rate-constant: {A: 1.0e+11, b: 0.0, Ea: 8.039515511718e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (molecular elimination)
  - equation: CH3OH + OH <=> CH3O + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 4322.822481945}
    note: screening estimate (hydrogen transfer)
  - equation: CH3O + H <=> CH3 + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + H2O2 <=> H2 + HO2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3364.504595168}
    note: screening estimate (hydrogen transfer)
  - equation: HOCO + O2 <=> CO2 + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: H2O2 + O <=> HO2 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 3812.344710164}
    note: screening estimate (hydrogen transfer)
  - equation: CO + OH (+M) <=> HOCO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.731874408837e+18, b: -1.490839796085, Ea: 3073.253064737}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1076.862001509}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3 + O (+M) <=> CH3O (+M)
    type: falloff
    low-P-rate-constant: {A: 1.6452629574e+33, b: -4.690806952480, Ea: 5762.328430464}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H2O2 + OH <=> H2O + HO2
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 456.3275226140}
    note: screening estimate (hydrogen transfer)
  - equation: CH3O + OH <=> CH3OH + O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 8811.475811319}
    note: screening estimate (hydrogen transfer)
  - equation: H + HO2 (+M) <=> H2O2 (+M)
    type: falloff
    low-P-rate-constant: {A: 5.221431369967e+27, b: -3.365596721478, Ea: 4201.884034424}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH + CO2 <=> CO + HCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH + O <=> CO + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH + O2 <=> HCO + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH + OH <=> H + HCO
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + O <=> CH + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH + CH3 <=> C2H3 + H
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + HCOOH <=> H2 + HOCO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 7245.464221521}
    note: screening estimate (hydrogen transfer)
  - equation: HCOOH + O <=> HOCO + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 7896.122796365}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + OH <=> CH + H2O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H5 + CH2 <=> C2H6 + CH
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH + CO (+M) <=> HCCO (+M)
    type: falloff
    low-P-rate-constant: {A: 4.073928602634e+22, b: -2.165169106366, Ea: 3640.610674978}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH + H <=> C + H2
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1760.871510454}
    note: screening estimate (hydrogen transfer)
  - equation: H + HCCOH <=> C2H2 + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 5292.026579351}
    note: screening estimate (addition-elimination)
  - equation: C + O2 <=> CO + O
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C + OH <=> CO + H
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H + HCCO (+M) <=> HCCOH (+M)
    type: falloff
    low-P-rate-constant: {A: 3.446319041082e+35, b: -5.455821722435, Ea: 6587.552978465}
    high-P-rate-constant: {A: 6.0e+13, b: 0.0, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: H + HCCOH <=> H2 + HCCO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 421.4699615922}
    note: screening estimate (hydrogen transfer)
  - equation: C + CH2O <=> CH2 + CO
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH + O <=> C + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 2088.725582532}
    note: screening estimate (hydrogen transfer)
  - equation: CH + OH <=> C + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 28.30467388903}
    note: screening estimate (hydrogen transfer)
  - equation: CH + CH3 <=> C + CH4
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 1599.196402870}
    note: screening estimate (hydrogen transfer)
  - equation: C + CH3 <=> H + H2CC
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: H2CC <=> C2H2
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 1.897327398037e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: C2H3 + H <=> H2 + H2CC
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1607.243181451}
    note: screening estimate (hydrogen transfer)
  - equation: CO2 + H2CC <=> CH2CO + CO
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: HCCO + O <=> CH + CO2
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + CH3 <=> CH + CH4
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2O + OH (+M) <=> CH2OOH (+M)
    type: falloff
    low-P-rate-constant: {A: 5.328732525918e+06, b: 1.819074854115, Ea: 3.272627165172e+04}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 3.293118158038e+04}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CH3 + HO2 <=> CH2O + H2O
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: CH3OO + HO2 <=> CH3OOH + O2
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 93.14711298495}
    note: screening estimate (hydrogen transfer)
  - equation: HCOOH + O <=> CO2 + H + OH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (collision trajectories)
  - equation: CH3CO + O2 <=> CH2CO + HO2
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: C2H2 + OH (+M) <=> CHCHOH (+M)
    type: falloff
    low-P-rate-constant: {A: 6.584777223805e+31, b: -5.021199925580, Ea: 5761.915487782}
    high-P-rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 429.7489619662}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: CHCHOH <=> CH2CHO
    rate-constant: {A: 1.0e+12, b: 0.0, Ea: 2.498638921543e+04}
    note: screening estimate (1,2- or 1,3-hydrogen shift)
  - equation: H + HCCOH (+M) <=> CHCHOH (+M)
    type: falloff
    low-P-rate-constant: {A: 1.829251585367e+38, b: -6.476975765416, Ea: 6848.765564204}
    high-P-rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 0.0}
    Troe: {A: 0.4, T3: 1.0e-30, T1: 1.0e+30}
    note: screening estimate (association)
  - equation: C2H3 + O <=> H2CC + OH
    rate-constant: {A: 9.486832980505e+08, b: 1.5, Ea: 1921.093041559}
    note: screening estimate (hydrogen transfer)
  - equation: HCCOH + OH <=> H2O + HCCO
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH2 + O2 <=> HCO + OH
    rate-constant: {A: 2.0e+11, b: 0.0, Ea: 1619.577197839}
    note: screening estimate (addition-rearrangement)
  - equation: CH2OH + O <=> H + HCOOH
    rate-constant: {A: 3.0e+13, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: C2H3 + CH3 <=> C2H2 + CH4
    rate-constant: {A: 2.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (hydrogen transfer)
  - equation: CH4 + HCCO <=> CH2CO + CH3
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 9388.074072082}
    note: screening estimate (hydrogen transfer)
  - equation: C2H3 + OH <=> H2CC + H2O
    rate-constant: {A: 9.486832980505e+07, b: 1.5, Ea: 11.88809501807}
    note: screening estimate (hydrogen transfer)
  - equation: C2H2 + O2 <=> CH2CO + O
    rate-constant: {A: 2.0e+11, b: 0.0, Ea: 2.185832580877e+04}
    note: screening estimate (addition-rearrangement)
  - equation: H2CC + O2 <=> CH2CO + O
    rate-constant: {A: 5.0e+12, b: 0.0, Ea: 0.0}
    note: screening estimate (addition-elimination)
  - equation: CH2 + CH4 <=> 2 CH3
    rate-constant: {A: 1.581138830084e+07, b: 1.5, Ea: 7419.665066558}
    note: screening estimate (hydrogen transfer)
format_version: 1
