import tomllib

import pytest

from raygal.sweep.resources import _may_come

NODES = ["head", "worker"]


def role_of(aws, machine):
    name = machine["IamInstanceProfile"]["Arn"].rpartition("/")[2]
    return aws("iam").get_instance_profile(InstanceProfileName=name)["InstanceProfile"]["Roles"][0]


def grants(aws, machine):
    """The (action, statement) pairs of a machine's role."""
    iam, role = aws("iam"), role_of(aws, machine)["RoleName"]
    assert iam.list_attached_role_policies(RoleName=role)["AttachedPolicies"] == []
    return [
        (action, statement)
        for name in iam.list_role_policies(RoleName=role)["PolicyNames"]
        for statement in iam.get_role_policy(RoleName=role, PolicyName=name)["PolicyDocument"]["Statement"]
        for action in statement["Action"]
    ]


def openings(groups):
    """The (first port, last port, addresses) that security groups let in."""
    return {
        (rule.get("FromPort"), rule.get("ToPort"), source[key])
        for group in groups
        for rule in group["IpPermissions"]
        for kind, key in [
            ("IpRanges", "CidrIp"),
            ("Ipv6Ranges", "CidrIpv6"),
            ("PrefixListIds", "PrefixListId"),
        ]
        for source in rule.get(kind, [])
    }


def groups_of(aws, machine):
    ids = [group["GroupId"] for group in machine["SecurityGroups"]]
    return aws("ec2").describe_security_groups(GroupIds=ids)["SecurityGroups"]


def test_no_port_is_open_to_the_world(aws, life):
    ssh = {(22, 22, "203.0.113.7/32")}
    assert openings(aws("ec2").describe_security_groups()["SecurityGroups"]) == ssh
    assert openings(groups_of(aws, life.running["head"])) == ssh
    assert openings(groups_of(aws, life.running["worker"])) == set()


def test_the_nodes_reach_each_other_on_every_port(aws, life):
    [group] = groups_of(aws, life.running["worker"])
    [rule] = group["IpPermissions"]
    assert rule["IpProtocol"] == "-1"
    assert [source["GroupId"] for source in rule["UserIdGroupPairs"]] == [group["GroupId"]]
    assert group in groups_of(aws, life.running["head"])


def test_a_worker_may_use_the_store_s_bucket_and_nothing_else(aws, life):
    [output] = aws("cloudformation").describe_stacks(StackName="raygal")["Stacks"][0]["Outputs"]
    bucket = f"arn:aws:s3:::{output['OutputValue'].split('/')[2]}"
    allowed = {(action, statement["Resource"]) for action, statement in grants(aws, life.running["worker"])}
    assert {resource for _, resource in allowed} == {bucket, f"{bucket}/*"}
    assert {
        ("s3:ListBucket", bucket),
        ("s3:GetObject", f"{bucket}/*"),
        ("s3:PutObject", f"{bucket}/*"),
    } < allowed


def test_the_head_may_make_exactly_the_ec2_calls_that_the_autoscaler_makes(aws, life):
    actions = {action for action, _ in grants(aws, life.running["head"])}
    assert {action for action in actions if action.startswith("ec2:")} == life.head_calls


def test_the_head_may_pass_on_only_the_workers_role(aws, life):
    passed = [
        rule["Resource"] for action, rule in grants(aws, life.running["head"]) if action == "iam:PassRole"
    ]
    assert passed == [role_of(aws, life.running["worker"])["Arn"]]


def test_a_worker_carries_the_tag_that_the_head_s_role_asks_for(aws, life):
    demanded = {
        (key.partition("/")[2], value)
        for _, statement in grants(aws, life.running["head"])
        for key, value in statement.get("Condition", {}).get("StringEquals", {}).items()
        if "Tag/" in key
    }
    assert demanded
    assert demanded <= {(tag["Key"], tag["Value"]) for tag in life.running["worker"]["Tags"]}


def test_ray_up_starts_only_the_head_and_ray_down_leaves_nothing(life):
    assert list(life.after_up) == ["head"]
    assert [life.running[node]["State"]["Name"] for node in NODES] == ["running", "running"]
    assert [life.after_down[node]["State"]["Name"] for node in NODES] == ["terminated", "terminated"]


def test_workers_are_spot_machines_with_the_declared_resources(aws, life):
    worker = life.running["worker"]
    [hardware] = aws("ec2").describe_instance_types(InstanceTypes=[worker["InstanceType"]])["InstanceTypes"]
    declared = life.config["available_node_types"]["gpu"]["resources"]
    assert worker["InstanceLifecycle"] == "spot"
    assert declared["CPU"] == hardware["VCpuInfo"]["DefaultVCpus"]
    assert declared["GPU"] == hardware["GpuInfo"]["Gpus"][0]["Count"]


def test_a_sweep_on_the_head_counts_on_workers_that_are_not_up_yet(life, monkeypatch):
    monkeypatch.setenv("HOME", str(life.homes["head"]))
    assert (_may_come("CPU"), _may_come("GPU")) == (4 * 4, 4 * 1)


def test_the_head_takes_no_trials_and_keeps_its_dashboard_on_loopback(life):
    [start] = [line for line in life.commands["head"].splitlines() if "ray start" in line]
    assert '{"CPU":0}' in start
    assert "--dashboard-host=127.0.0.1 " in start


@pytest.mark.parametrize("node", NODES)
def test_every_node_starts_with_the_laptop_s_token(life, node):
    [start] = [line for line in life.commands[node].splitlines() if "ray start" in line]
    assert "export RAY_AUTH_MODE=token;" in start
    token = (life.homes["laptop"] / ".ray/auth_token").read_text()
    assert (life.homes[node] / ".ray/auth_token").read_text() == token


@pytest.mark.parametrize("node", NODES)
def test_every_node_gets_the_stack_s_image_and_our_installation_only(life, node):
    assert life.running[node]["ImageId"] == "ami-0123456789abcdef0"
    [install] = [line for line in life.commands[node].splitlines() if "install" in line]
    assert "bash ~/checkout/cluster/install.sh" in install


def test_a_worker_gets_what_the_package_is_built_from_and_no_more(life, checkout):
    settings = tomllib.loads((checkout / "pyproject.toml").read_text())
    project, wheel = settings["project"], settings["tool"]["hatch"]["build"]["targets"]["wheel"]
    sources = {
        project["readme"],
        *project.get("license-files", []),
        *wheel["packages"],
        *wheel["force-include"],
    }
    copied = {path.name for path in (life.homes["worker"] / "checkout").iterdir()}
    assert copied == sources | {"pyproject.toml", "constraints.txt", "cluster"}
    assert {path.name for path in life.homes["worker"].iterdir()} == {"checkout", ".ray"}
    assert "cluster" in project["optional-dependencies"]
