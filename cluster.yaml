# raygal on AWS: one small head and spot GPU workers. docs/cluster.md has the steps.
# Images, disks, roles and security groups come from the launch templates of cluster/stack.yaml.

provider:
  type: aws
  region: us-west-2  # The region of the stack. Nothing else here needs a change.
  cache_stopped_nodes: false  # A stopped machine is still billed for its disk.
  key_pair: {key_name: raygal}  # The head holds this key, so no other cluster should accept it.

cluster_name: raygal  # The head's role can start and end only machines of this name.
auth_mode: token
auth: {ssh_user: ubuntu}

max_workers: 4
idle_timeout_minutes: 5

head_node_type: head
available_node_types:
  head:
    resources: {CPU: 0}  # It plans the sweep and takes no trials.
    node_config:
      InstanceType: r6i.large
      LaunchTemplate: {LaunchTemplateName: raygal-head, Version: $Latest}
  gpu:
    min_workers: 0
    resources: {CPU: 4, GPU: 1}  # Change these with InstanceType: `gpu: auto` reads them.
    node_config:
      InstanceType: g6.xlarge
      InstanceMarketOptions: {MarketType: spot}
      LaunchTemplate: {LaunchTemplateName: raygal-worker, Version: $Latest}

# Only what the package is built from leaves the laptop. Run `ray up` in the checkout.
file_mounts:
  ~/checkout/raygal: raygal
  ~/checkout/search_spaces: search_spaces
  ~/checkout/pyproject.toml: pyproject.toml
  ~/checkout/constraints.txt: constraints.txt
  ~/checkout/README.md: README.md
  ~/checkout/cluster/install.sh: cluster/install.sh
rsync_exclude: [".*", __pycache__, raygal-store]

# Ray fills in each of these lists that is left out, and would install its nightly build.
setup_commands: []
head_setup_commands: [bash ~/checkout/cluster/install.sh]
worker_setup_commands: [bash ~/checkout/cluster/install.sh]

head_start_ray_commands:
  - ray stop
  - >-
    ulimit -n 65536;
    ray start --head --port=6379 --dashboard-host=127.0.0.1 --disable-usage-stats
    --autoscaling-config=~/ray_bootstrap_config.yaml
worker_start_ray_commands:
  - ray stop
  - ulimit -n 65536; ray start --address=$RAY_HEAD_IP:6379
