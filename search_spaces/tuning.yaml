# What do a GCN's learning rate, dropout, depth and epochs do, and do they change which labels are best?
name: tuning
parameters:
  graph: [cora, citeseer, amazon-photo]
  ranker: degree
  direction: [ascending, descending]
  label_rate: [0.02, 0.1]
  model: gcn
  lr: [0.003, 0.01, 0.03, 0.1]
  dropout: [0.1, 0.3, 0.5, 0.7]
  layers: [2, 3]
  epochs: [100, 200, 400]
  seed: {range: 2}
split: {test: 0.2, validation: 0.1}
